// The actions on an app. Whatever can delete or deploy says so, and asks first.
import { appPath, post } from '../api.js';
import { ask, choice, toast } from '../dialog.js';
import { h } from '../dom.js';
import { icon, isSyncing, notice, objectName, plural, revision, short } from '../parts.js';
import { refresh } from '../router.js';

async function act(app, action, body, done) {
  await post(`${appPath(app)}/${action}`, body);
  toast(done);
  refresh();
}

const objects = (list) => h('ul.doomed', list.map((object) => h('li', objectName(object))));

// askPruning is ask for a form with a prune box. Once its choices would prune, the button turns red and says so.
function askPruning(question) {
  const form = ask(question);
  const button = form.querySelector('[type=submit]');
  const usual = button.className;
  form.onchange = () => {
    const { prune, dryRun, enabled } = form.elements;
    const prunes = prune.checked && !dryRun?.checked && (enabled?.checked ?? true);
    button.textContent = prunes ? `${question.confirm} and prune` : question.confirm;
    button.className = prunes ? 'danger' : usual;
  };
}

function sync(app) {
  const prunable = app.prunable ?? [];
  askPruning({
    title: `Sync ${app.name}`,
    body: [
      h('p', 'Fetches the sources, then applies whatever differs from the cluster and runs the hooks.'),
      choice('prune', 'Prune', prunable.length ? `Delete the ${plural(prunable.length, 'object')} that git no longer has:` : 'Delete objects that git no longer has.'),
      prunable.length > 0 && objects(prunable),
      choice('dryRun', 'Dry run', 'Check everything with the cluster, and change nothing.'),
    ],
    confirm: 'Sync',
    submit: (form) => act(app, 'sync', { prune: 'prune' in form, dryRun: 'dryRun' in form }, 'Sync requested'),
  });
}

function pause(app) {
  const lengths = [['', 'Until resumed'], ['30m', '30 minutes'], ['2h', '2 hours'], ['8h', '8 hours'], ['24h', '1 day']];
  ask({
    title: `Pause ${app.name}`,
    body: [
      h('p', 'Pushes will not deploy and hand edits will not be undone. You can still sync by hand.'),
      h('label.field', 'Reason', h('input', { name: 'reason', maxlength: 200, autocomplete: 'off', placeholder: 'Shown to everyone who looks at it' })),
      h('label.field', 'For', h('select', { name: 'for' }, lengths.map(([value, text]) => h('option', { value }, text)))),
    ],
    confirm: 'Pause',
    submit: (form) => act(app, 'pause', form, 'Paused'),
  });
}

export function resume(app) {
  ask({
    title: `Resume ${app.name}`,
    body: h('p', app.automated ? 'Auto-sync will deploy what git has now. That undoes a rollback, and may undo hand edits.' : 'Auto-sync is off, so nothing will be deployed yet.'),
    confirm: 'Resume',
    danger: app.automated && app.sync !== 'Synced',
    submit: () => act(app, 'resume', {}, 'Resumed'),
  });
}

export function rollBack(app, entry) {
  const mustPause = app.automated && !app.paused;
  askPruning({
    title: `Roll ${app.name} back to ${short(entry.revision)}`,
    body: [
      h('p', 'Deploys ', revision(entry.revision), ' again, with the parameters that it had and no hooks. Git does not change.'),
      mustPause && notice('held', 'Auto-sync will be paused', 'The rollback holds until someone resumes.'),
      choice('prune', 'Prune', 'Delete objects that this revision does not have.'),
    ],
    confirm: 'Roll back',
    danger: true,
    submit: (form) => act(app, 'rollback', { id: entry.id, pause: mustPause, prune: 'prune' in form }, 'Rollback requested'),
  });
}

export function approve(app) {
  ask({
    title: `Delete ${plural(app.held.length, 'object')}?`,
    body: [h('p', 'This cannot be undone. A Namespace or a volume takes its contents with it.'), objects(app.held)],
    confirm: 'Approve deletion',
    danger: true,
    submit: () => act(app, 'approve', { objects: app.held.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name })) }, 'Deletion approved'),
  });
}

export function terminate(app) {
  ask({
    title: `Stop the sync of ${app.name}?`,
    body: h('p', 'Running hooks are deleted. What has been applied stays, so the application may be left half deployed.'),
    confirm: 'Stop sync',
    danger: true,
    submit: () => act(app, 'terminate', {}, 'Stopping the sync'),
  });
}

function autoSync(app) {
  const policy = app.syncPolicy.automated ?? {};
  askPruning({
    title: `Auto-sync of ${app.name}`,
    body: [
      choice('enabled', 'Sync automatically', 'Deploy what git has now, and every push that changes it.', app.automated),
      choice('prune', 'Prune', 'Delete objects that git no longer has, without asking.', policy.prune),
      app.prunable && objects(app.prunable),
      choice('selfHeal', 'Self-heal', 'Undo changes made by hand in the cluster.', policy.selfHeal),
      app.managedBy && notice('warn', `Declared by ${app.managedBy}`, 'That may undo this change. To stop deployments for a while, pause instead.'),
    ],
    confirm: 'Save',
    submit: (form) => act(app, 'auto-sync', { enabled: 'enabled' in form, prune: 'prune' in form, selfHeal: 'selfHeal' in form }, 'Auto-sync saved'),
  });
}

export const control = (app, label, action, look) => app.canChange && h('button', { key: label, class: look, onclick: () => action(app) }, label);

export function controls(app) {
  if (!app.canChange) return h('p.sub', 'Read-only: your roles do not let you patch this application.');
  return h('div.controls',
    h('button', { id: 'auto-sync', onclick: () => autoSync(app) }, 'Auto-sync', h('span.switch', { class: app.automated && 'good' }, app.automated ? 'On' : 'Off')),
    app.paused
      ? h('button', { id: 'resume', onclick: () => resume(app) }, icon('play'), 'Resume')
      : h('button', { id: 'pause', onclick: () => pause(app) }, icon('pause'), 'Pause'),
    h('button.primary', { id: 'sync', disabled: isSyncing(app) || app.deleting, onclick: () => sync(app) }, icon('sync'), 'Sync'));
}
