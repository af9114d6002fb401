// What became of each push, and whether one commit is live.
import { appPath, get } from '../api.js';
import { h } from '../dom.js';
import { ago, commitLink, duration, empty, heading, icon, isCommit, notice, plural, repoName, revision, sentence, short, tag, toned } from '../parts.js';
import { go } from '../router.js';

const tones = {
  done: 'good', synced: 'good', live: 'good', failed: 'bad', refused: 'bad', unmatched: 'warn',
  queued: 'busy', syncing: 'busy', waiting: 'busy', pending: 'busy', held: 'held', left: 'held',
};
const toneOf = (word) => tones[word] ?? 'idle';
const titles = { unaffected: 'Nothing to deploy', unmatched: 'No application uses this repository', left: 'Left to Argo CD', folded: 'Handled together with another push' };

// appOutcome shows an app of a push, which has a result, or of a commit, which has a state.
function appOutcome(app) {
  const word = app.result ?? app.state;
  const isApp = app.kind === 'Application';
  return h('li',
    toned(toneOf(word), sentence(word)),
    h('span.line', h('a', { href: isApp ? appPath(app) : '/applicationsets' }, app.name), !isApp && tag('Set')),
    h('span.sub', { class: word === 'failed' && 'bad' }, sentence(app.reason ?? '')),
    h('span.sub', app.millis ? duration(app.millis) : revision(app.revision)));
}

function outcomes(apps, more) {
  return h('ul.outcomes', apps.map(appOutcome), more > 0 && h('li', h('span.sub', `${plural(more, 'more application')}, not listed or not yours to see`)));
}

function title({ outcome, apps = [] }) {
  const some = (result) => apps.filter((app) => app.result === result).map((app) => app.name);
  const named = (names) => (names.length > 2 ? plural(names.length, 'application') : names.join(' and '));
  if (outcome === 'done') return some('synced').length ? `Deployed ${named(some('synced'))}` : titles.unaffected;
  if (outcome === 'failed' && some('failed').length) return `Failed in ${named(some('failed'))}`;
  if (outcome === 'syncing' && apps.length) {
    const moving = [...some('syncing'), ...some('waiting')];
    return moving.length ? `Deploying ${named(moving)}` : some('held').length ? `Held back in ${named(some('held'))}` : 'Deploying';
  }
  return titles[outcome] ?? sentence(outcome);
}

function entry(push, i) {
  const { apps = [], outcome } = push;
  const onlyHeld = outcome === 'syncing' && apps[0]?.result === 'held';
  const tone = onlyHeld ? 'held' : toneOf(outcome);
  const took = outcome === 'done' ? Math.max(0, ...apps.map((app) => app.millis ?? 0)) : !apps.length && push.plannedMillis;
  const head = [
    h('span.what',
      h('span.line', h('strong', title(push)), !push.delivery && outcome !== 'refused' && tag('Found by polling'), push.repeats > 0 && tag(`×${push.repeats + 1}`)),
      h('span.line.sub',
        isCommit(push.commit) && commitLink(push.commit),
        h('span', { title: push.delivery && `Delivery ${push.delivery}` }, [push.ref?.replace(/^refs\/(heads|tags)\//, ''), push.repository && repoName(push.repository), outcome !== 'unmatched' && push.reason].filter(Boolean).join(' · '))),
      push.nearest && h('span.sub', `Sent for ${push.repository}. The nearest known repository is ${push.nearest}.`)),
    h('span.when.sub', ago(push.receivedAt), took ? h('span', `took ${duration(took)}`) : null),
  ];
  return h('li', { key: [push.delivery, push.ref, push.commit, push.receivedAt].join('/') },
    h('span.marker', { class: tone }, icon(tone)),
    apps.length
      ? h('details.card.push', { open: i === 0 || tone !== 'good' && outcome !== 'folded' && apps.length < 8 }, h('summary', { 'data-row': true }, head, icon('fold')), outcomes(apps, push.moreApps))
      : h('div.card.push', h('header', head)));
}

function lookUp() {
  const onsubmit = (event) => {
    event.preventDefault();
    go('/commits/' + event.target.elements.commit.value.trim());
  };
  return h('form.search.lookup', { onsubmit, role: 'search' }, icon('commit'), h('input', {
    name: 'commit', required: true, pattern: '\\s*[0-9a-fA-F]{7,64}\\s*', title: 'Seven or more digits of a commit’s ID', autocomplete: 'off',
    spellcheck: 'false', placeholder: 'Is my commit live? Paste its ID', 'aria-label': 'Look up a commit',
  }));
}

export const pushesView = {
  section: '/pushes',
  title: () => 'Pushes',
  load: () => get('/pushes'),
  render: (pushes) => [
    heading('Pushes', 'What each push changed, as it happens.', lookUp()),
    pushes.length ? h('ol.timeline', pushes.map(entry))
      : empty('commit', 'No pushes yet', 'Pushes since hookd started show here. Point your git host’s webhook at:', h('code.command', '/api/webhook')),
  ],
};

let fetched; // the commit for which git hosts have been asked; later looks use what hookd has

export const commitView = {
  section: '/pushes',
  title: (sha) => `Commit ${short(sha)}`,
  async load(sha) {
    const firstLook = fetched !== sha;
    fetched = sha;
    const [progress, pushes] = await Promise.all([get(`/commits/${sha}?fetch=${firstLook}`), get(`/pushes?commit=${sha}`)]);
    return { progress, pushes };
  },
  render: ({ progress, pushes }) => [
    heading(['Commit ', short(progress.commit)], progress.repository && repoName(progress.repository), lookUp()),
    h('div.stack',
      notice(toneOf(progress.state), progress.summary),
      (progress.apps.length > 0 || progress.moreApps > 0) && h('div.card', outcomes(progress.apps, progress.moreApps)),
      pushes.length > 0 && [h('h2.section', 'Deliveries'), h('ol.timeline', pushes.map((push) => entry(push)))]),
  ],
};
