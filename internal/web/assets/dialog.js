// Confirmations and short messages.
import { h } from './dom.js';
import { icon, sentence } from './parts.js';

export function toast(text) {
  const element = h('div.toast.good', icon('good'), text);
  document.getElementById('toasts').append(element);
  setTimeout(() => element.remove(), 4000);
}

// ask shows a form, returns it, and calls submit with its values. It stays open, with the cause, if that fails.
// In a dangerous one the focus starts on Cancel, so that a stray Enter does no harm.
export function ask({ title, body, confirm, danger = false, submit }) {
  const failure = h('p.failure', { role: 'alert' });
  const button = h('button', { class: danger ? 'danger' : 'primary', type: 'submit' }, confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (error) {
      failure.textContent = sentence(error.message);
      button.disabled = false;
    }
  };
  const cancel = h('button', { type: 'button', autofocus: danger, onclick: () => dialog.close() }, submit ? 'Cancel' : 'Close');
  const form = h('form', { onsubmit }, h('h2', { id: 'dialog-title' }, title), body, failure, h('footer', cancel, submit && button));
  const dialog = h('dialog', { 'aria-labelledby': 'dialog-title' }, form);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return form;
}

export function choice(name, label, hint, checked = false) {
  return h('label.choice', h('input', { type: 'checkbox', name, checked }), h('span', h('strong', label), h('small', hint)));
}
