// Why an app did or did not sync, and which files it depends on.
import { h } from '../dom.js';
import { ago, commitLink, facts, notice, plural, repoName, revision, sentence, status } from '../parts.js';

const verdicts = { live: ['good', 'What git has is live'], pending: ['busy', 'What git has is not live yet'], failed: ['bad', 'What git has is not live'] };

function lastPush({ to, at, affected, changed }) {
  const effect = !affected ? 'It changed nothing that this application reads.' : changed.length ? 'It changed:' : 'It concerns this application, which uses the commit’s ID.';
  return [h('div', commitLink(to), ', ', ago(at), '. ', effect), changed.map((path) => h('div', h('code', path)))];
}

function input(source) {
  const paths = (list = []) => list.length > 0 && h('div.reads', { tabindex: 0 }, list.map((path) => h('div', h('code', path))));
  return h('div.card.prose',
    h('h2.line', 'Reads from ', source.chart || repoName(source.url), h('span.sub', source.revision || 'HEAD', source.resolved && [' = ', revision(source.resolved)])),
    source.error && h('p.failure', source.error),
    h('p.sub', source.everyCommit ? 'It uses the commit’s ID, so every push concerns it.' : 'Only a change to these wakes the application.'),
    facts([
      ['Files', paths(source.files)], ['Folders listed', paths(source.directories)], ['Looked for', paths(source.probed)],
      ['Not shown', source.morePaths && plural(source.morePaths, 'path')],
    ]));
}

export const explainTab = {
  path: 'why', title: 'Why', source: 'explain',
  render: ({ state, reason, decision, lastSync, lastPush: move, inputs }) => [
    notice(...(verdicts[state] ?? verdicts.pending), sentence(reason)),
    (decision || lastSync || move) && h('div.card.prose', facts([
      ['Last push', move && lastPush(move)],
      ['Last auto-sync decision', decision && [h('strong', sentence(decision.action)), `: ${decision.reason} `, h('span.sub', ago(decision.at))]],
      ['Last sync', lastSync && h('div.line', status(lastSync.phase), revision(lastSync.revision), lastSync.cause, h('span.sub', ago(lastSync.startedAt)))],
    ])),
    inputs.map(input),
  ],
};
