// Builds and updates elements. Strings only ever become text nodes, and links pass through one check.

const svgTags = new Set(['svg', 'path']);
const handlers = ['onclick', 'oninput', 'onchange', 'onsubmit'];

// isLink accepts paths on this site and http(s) addresses.
const isLink = (address) => /^(https?:\/\/[^\s/\\]|\/(?![/\\\s])|#)/i.test(address);

// h('a.quiet', {href}, 'text') makes an element. Empty children and attributes are left out.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (handlers.includes(name)) element[name] = value;
    else if (name === 'class') classes.push(value);
    else if (name === 'href' && !isLink(value)) continue;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  if (classes.some(Boolean)) element.setAttribute('class', classes.filter(Boolean).join(' '));
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

// update gives an element new children, keeping the nodes that stay, and so focus, selection and open folds.
// A child with a key attribute is matched by it, and the others by position.
export function update(parent, children) {
  const keyOf = (node) => node?.getAttribute?.('key');
  const keyed = new Map([...parent.children].filter(keyOf).map((node) => [keyOf(node), node]));
  const wanted = new Set(children.map(keyOf));
  for (const [key, node] of keyed) {
    if (!wanted.has(key)) node.remove();
  }
  let next = parent.firstChild;
  for (const fresh of children) {
    const old = keyOf(fresh) ? keyed.get(keyOf(fresh)) : keyOf(next) ? null : next;
    keyed.delete(keyOf(fresh));
    const node = old?.nodeName === fresh.nodeName ? patch(old, fresh) : fresh;
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  while (next) {
    const gone = next;
    next = next.nextSibling;
    gone.remove();
  }
}

function patch(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of handlers) old[name] = fresh[name];
  const { value } = fresh;
  update(old, [...fresh.childNodes]);
  if (old.matches('input, select') && old !== document.activeElement) old.value = value;
  return old;
}
