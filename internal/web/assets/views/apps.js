// The list. The server filters and pages it, so its cost here does not grow with the number of apps.
import { appPath, get, listPath } from '../api.js';
import { h } from '../dom.js';
import { ago, clusterName, clusterOf, empty, heading, icon, isSyncing, plural, repoName, revision, status, table, tag, toned } from '../parts.js';
import { go, param, withQuery } from '../router.js';

const pageSize = 50;
const listParams = ['q', 'state', 'project', 'cluster', 'namespace', 'applicationSet', 'sync', 'health', 'sort'];

export const states = [
  ['problem', 'Need attention', 'bad'],
  ['outofsync', 'Out of sync', 'warn'],
  ['progressing', 'In progress', 'busy'],
  ['paused', 'Paused', 'held'],
  ['ok', 'Healthy and synced', 'good'],
];

const offset = () => Math.max(0, parseInt(param('offset'), 10) || 0);
const narrow = (changes) => go(withQuery({ ...changes, offset: '' }), { replace: true });

function tiles(counts) {
  const tile = ([state, label, tone]) => {
    const count = counts[state || 'all'] ?? 0;
    return h('a.tile', { href: withQuery({ state, offset: '' }), 'aria-current': param('state') === state && 'true', class: count ? tone : 'none' },
      h('span.count', count.toLocaleString()), h('span.label', tone && icon(tone), label));
  };
  return h('nav.tiles', { 'aria-label': 'Filter by state' }, [['', 'All'], ...states].map(tile));
}

function select(name, label, options) {
  return h('select', { key: name, 'aria-label': label, onchange: (event) => narrow({ [name]: event.target.value }) },
    options.map(([value, text]) => h('option', { value, selected: value === param(name) }, text)));
}

function toolbar({ projects, clusters }) {
  return h('div.toolbar', { role: 'search' },
    h('label.search', icon('search'), h('input', {
      id: 'search', type: 'search', value: param('q'), autocomplete: 'off', spellcheck: 'false', 'aria-label': 'Search applications',
      placeholder: 'Search names, paths, labels, images', oninput: (event) => narrow({ q: event.target.value }),
    }), h('kbd', '/')),
    param('applicationSet') && h('a.button', { key: 'set', href: withQuery({ applicationSet: '', namespace: '', offset: '' }), title: 'Remove this filter' }, `Set: ${param('applicationSet')} ×`),
    projects.length > 1 && select('project', 'Project', [['', 'All projects'], ...projects.map((name) => [name, name])]),
    clusters.length > 1 && select('cluster', 'Cluster', [['', 'All clusters'], ...clusters.map((name) => [name, clusterName(name)])]),
    select('sort', 'Order', [['', 'By name'], ['recent', 'Recently deployed']]));
}

export const syncState = (app) => (isSyncing(app) ? toned('busy', 'Syncing') : status(app.sync));

export const marks = (app) => [app.deleting && tag('Deleting', 'bad'), app.paused && tag('Paused', 'held'), !app.automated && tag('Manual')];

function row(app) {
  const [source] = app.sources;
  const from = source && [repoName(source.repoURL), source.chart || source.path].filter(Boolean).join(' · ');
  return h('tr', { key: appPath(app) },
    h('td.first',
      h('div.line', h('a.cover', { href: appPath(app), 'data-row': true, title: `${app.namespace}/${app.name}` }, app.name), marks(app)),
      h('div.sub', { class: app.problem && 'bad' }, app.problem || from)),
    h('td', status(app.health)),
    h('td', syncState(app)),
    h('td.wide', h('div.clip', app.destination.namespace || '—'), h('div.sub', clusterOf(app))),
    h('td.wide', revision(app.revision) || '—', h('div.sub', ago(app.syncedAt) ?? 'never deployed')));
}

function pager({ items, matched }) {
  const turn = (label, to, possible) => possible && h('a.button', { key: label, href: withQuery({ offset: to }), onclick: () => scrollTo(0, 0) }, label);
  const range = matched > pageSize ? `${(offset() + 1).toLocaleString()}–${(offset() + items.length).toLocaleString()} of ` : '';
  return h('footer.pager', h('span', { role: 'status' }, range + plural(matched, 'application')),
    turn('Previous', Math.max(0, offset() - pageSize), offset() > 0), turn('Next', offset() + pageSize, offset() + items.length < matched));
}

export const appsView = {
  section: '/applications',
  title: () => 'Applications',
  load: () => get(listPath([...listParams.map((name) => [name, param(name)]), ['offset', offset()], ['limit', pageSize]])),
  render(list) {
    if (!list.total) {
      return [heading('Applications'), empty('box', 'No applications yet', 'There are none, or your Kubernetes roles do not let you get them. To make one:',
        h('code.command', 'hookd app create NAME --repo URL --path DIR --dest-namespace NAMESPACE'))];
    }
    return [heading('Applications'), tiles(list.states), toolbar(list), list.items.length
      ? [table('apps', ['Application', 'Health', 'Sync', 'Destination', 'Revision'], list.items.map(row)), pager(list)]
      : empty('search', 'No application matches', 'Try fewer words, or another filter.', h('a.button', { href: '/applications' }, 'Clear the filters'))];
  },
};
