// One app: its state, what needs doing, and a tab for each way to look closer.
import { appPath, get, listPath } from '../api.js';
import { h } from '../dom.js';
import { ago, clusterOf, commitLink, external, facts, initiator, loading, notice, notLoaded, plural, repoName, sentence, status, userName } from '../parts.js';
import { refresh } from '../router.js';
import { marks, syncState } from './apps.js';
import { approve, control, controls, resume, terminate } from './controls.js';
import { diffTab } from './diff.js';
import { explainTab } from './explain.js';
import { eventsTab, historyTab, lastSyncTab } from './record.js';
import { treeTab } from './tree.js';

// A tab is {path, title, source, keepFor, render(data, app)}. If it needs more than the app, source is its path
// in the API, and keepFor how long an answer lasts while the app does not change.
const tabs = [treeTab, diffTab, lastSyncTab, historyTab, eventsTab, explainTab];
const tabAt = (path = '') => tabs.find((tab) => tab.path === path) ?? treeTab;

const conditionTitles = {
  ComparisonError: 'The manifests could not be rendered or compared',
  InvalidSpecError: 'The Application is not valid',
  SyncError: 'The last sync failed',
  SyncHeldWarning: 'Auto-sync is waiting',
  PruneHeldWarning: 'Some deletions are held back',
  DeletionError: 'The deletion is stuck',
};

function notices(app) {
  const { operation, pause } = app;
  // A pause and a pending approval have notices of their own.
  const conditions = (app.conditions ?? []).filter(({ type }) => !(pause && type === 'SyncHeldWarning') && !(app.held && type === 'PruneHeldWarning'));
  const errors = conditions.some(({ type }) => type.endsWith('Error'));
  return h('div.stack.notices',
    app.deleting && notice('bad', 'This application is being deleted'),
    app.held && notice('warn', `${plural(app.held.length, 'deletion')} waiting for approval`, app.held.map((o) => `${o.kind} ${o.name}`).join(', '), control(app, 'Review', approve, 'small')),
    app.phase === 'Running' && notice('busy', `Syncing, started by ${initiator(operation.initiatedBy)}`, sentence(operation.message), control(app, 'Stop', terminate, 'small')),
    conditions.map(({ type, message }) => notice(type.endsWith('Error') ? 'bad' : 'warn', conditionTitles[type] ?? type.replace(/(?<=.)[A-Z]/g, (c) => ' ' + c.toLowerCase()), message)),
    app.problem && !errors && !app.held && notice('bad', app.phase === 'Failed' || app.phase === 'Error' ? 'The last sync failed' : 'Degraded', app.problem),
    pause && notice('held', ['Paused', pause.by && ` by ${userName(pause.by)}`, pause.until && [', resuming ', ago(pause.until)]], pause.reason, control(app, 'Resume', resume, 'small')));
}

function overview(app) {
  const [last] = app.history;
  return h('div.card.overview', facts([
    ['Health', status(app.health)],
    ['Sync', syncState(app)],
    ['Deployed', last ? [commitLink(last.revision), ' ', h('span.sub', ago(last.deployedAt))] : 'Never'],
    ['By', last ? initiator(last.initiatedBy) : '—'],
  ]));
}

function about(app) {
  const { automated, syncOptions = [] } = app.syncPolicy;
  const policy = app.automated ? ['Automatic', automated.prune && 'prune', automated.selfHeal && 'self-heal'].filter(Boolean).join(', ') : 'Manual';
  const lines = (list = [], make) => list.map((item) => h('div', make(item)));
  return h('aside', { 'aria-label': 'About this application' }, facts([
    ...app.sources.map((source) => ['Source', [
      external(source.repoURL, repoName(source.repoURL)),
      h('div.sub', [source.chart || source.path, source.targetRevision || 'HEAD'].filter(Boolean).join(' at ')),
    ]]),
    ['Destination', [app.destination.namespace, h('div.sub', clusterOf(app))]],
    ['Project', h('a', { href: listPath({ project: app.project }) }, app.project)],
    ['ApplicationSet', app.applicationSet && h('a', { href: listPath({ applicationSet: app.applicationSet, namespace: app.namespace }) }, app.applicationSet)],
    ['Sync policy', [policy, lines(syncOptions, (option) => h('span.sub', option))]],
    ['Images', lines(app.images, (image) => h('code', image))],
    ['Addresses', lines(app.urls, (url) => external(url))],
    ...(app.info ?? []).map(({ name, value }) => [name, external(value)]),
  ]));
}

function panel({ app, tab, data, error }, wanted) {
  if (tab !== wanted || (tab.source && !data && !error)) return loading();
  return error ? notLoaded(error) : tab.render(data, app);
}

let latest = {}; // what is known of the open tab: {path, version, at, answer, loading}

// loadTab returns what it has and asks for more in the background,
// so that a cluster that is slow or down cannot take the controls away during an incident.
function loadTab(path, version, keepFor = 2000) {
  if (latest.path !== path) latest = { path };
  const mine = latest;
  if (!mine.loading && (mine.version !== version || Date.now() - mine.at > keepFor)) {
    mine.loading = true;
    get(path).then((data) => ({ data }), (error) => ({ error })).then((answer) => {
      Object.assign(mine, { answer, version, at: Date.now(), loading: false });
      if (mine === latest) refresh();
    });
  }
  return mine.answer;
}

export const appView = {
  section: '/applications',
  title: (_, name) => name,
  follows: (namespace, name) => `${namespace}/${name}`,
  async load(namespace, name, path) {
    const tab = tabAt(path);
    const base = `/applications/${namespace}/${name}`;
    const app = await get(base);
    return { app, tab, ...(tab.source && loadTab(`${base}/${tab.source}`, app.version, tab.keepFor)) };
  },
  render(loaded, _, __, path) {
    const { app } = loaded;
    const wanted = tabAt(path);
    return [
      h('header.heading',
        h('div', h('p.crumbs', h('a', { href: '/applications' }, 'Applications'), ' / ', app.namespace), h('div.line', h('h1', { tabindex: -1 }, app.name), marks(app))),
        controls(app)),
      notices(app),
      overview(app),
      h('nav.tabs', { 'aria-label': 'Views of this application' },
        tabs.map((tab) => h('a', { href: appPath(app) + (tab.path && '/' + tab.path), 'aria-current': tab === wanted && 'page' }, tab.title))),
      h('div.columns', h('section.stack', { key: 'tab/' + wanted.path, 'aria-label': wanted.title }, panel(loaded, wanted)), about(app)),
    ];
  },
};
