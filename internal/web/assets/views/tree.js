import { appPath } from '../api.js';
import { h } from '../dom.js';
import { ago, empty, icon, notice, objectKey, objectName, status, tag } from '../parts.js';

// Past this many children, a healthy branch starts folded.
const foldFrom = 8;

const troubled = (node) => (node.health && node.health !== 'Healthy') || node.children?.some(troubled);

function line(node) {
  const isApp = node.group === 'argoproj.io' && node.kind === 'Application';
  const degraded = node.health === 'Degraded';
  const notes = [...node.facts ?? [], !degraded && node.health !== 'Healthy' && node.message].filter(Boolean).join(' · ');
  return [
    h('span.handle', node.children && icon('fold')),
    h('span.what',
      h('span.line', isApp ? h('a', { href: appPath(node) }, objectName(node)) : objectName(node),
        node.hook && tag('Hook'), node.wave ? tag(`Wave ${node.wave}`) : null,
        node.requiresPruning ? tag('Not in git', 'warn') : node.sync === 'OutOfSync' && tag('Out of sync', 'warn')),
      notes && h('span.sub', notes, node.kind === 'Pod' && node.createdAt && [' · created ', ago(node.createdAt)]),
      degraded && h('span.sub.bad', node.message),
      node.error && h('span.sub.warn', node.error)),
    status(node.health),
  ];
}

function branch(node) {
  const key = objectKey(node);
  if (!node.children) return h('li', { key }, h('div.node', line(node)));
  return h('li', { key }, h('details', { open: node.children.length < foldFrom || troubled(node) },
    h('summary.node', { 'data-row': true }, line(node)), h('ul', node.children.map(branch))));
}

export const treeTab = {
  path: '', title: 'Resources', source: 'tree',
  render: ({ nodes, warning }) => [
    warning && notice('warn', 'Live objects are missing from this tree', warning),
    nodes.length ? h('ul.card.tree', nodes.map(branch)) : empty('box', 'No resources', 'The sources render nothing, or have not been rendered yet.'),
  ],
};
