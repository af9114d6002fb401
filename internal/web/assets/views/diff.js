import { h } from '../dom.js';
import { ago, empty, icon, notice, objectKey, objectName, plural, revision, sentence, tag } from '../parts.js';

const tones = { create: 'good', update: 'warn', recreate: 'bad', prune: 'bad', hook: 'busy' };
const lineTones = { '+': 'good', '-': 'bad', '@': 'idle' };
const maxLines = 2000;
// Past this many changes, they start folded.
const foldFrom = 20;

function hunks(text) {
  const lines = text.trimEnd().split('\n');
  return h('pre', { tabindex: 0 }, h('code',
    lines.slice(0, maxLines).map((line) => h('span', { class: lineTones[line[0]] }, line || ' ')),
    lines.length > maxLines && h('span.idle', `${plural(lines.length - maxLines, 'more line')}: see hookd app diff`)));
}

function change(entry, _, all) {
  return h('details.card.change', { key: `${entry.action}/${objectKey(entry)}`, open: all.length < foldFrom && entry.action !== 'hook' },
    h('summary', { 'data-row': true }, icon('fold'), tag(sentence(entry.action), tones[entry.action]), objectName(entry), h('span.sub', entry.reason)),
    entry.problem && h('p.failure', `The sync would fail here: ${entry.problem}`),
    entry.drift?.map((drift) => h('p.sub', h('code', drift.field), ' was changed by ', h('strong', drift.manager), ' ', ago(drift.at))),
    entry.diff && hunks(entry.diff));
}

export const diffTab = {
  path: 'diff', title: 'Diff', source: 'diff',
  // A diff costs a render and dry runs, so an unchanged app's is made again only this often.
  keepFor: 30e3,
  render({ changes, unchanged, revisions = [], warnings = [] }) {
    const writes = (changes ?? []).filter((entry) => entry.action !== 'hook');
    return [
      warnings.map((warning) => notice('warn', sentence(warning))),
      writes.length
        ? [h('p.sub', 'What a sync', revisions.length > 0 && [' to ', revision(revisions[0])], ` would do. ${plural(unchanged, 'object')} would stay the same. Secret values are hidden.`), changes.map(change)]
        : empty('good', 'The cluster matches git', `A sync would change none of the ${plural(unchanged, 'object')}.`),
    ];
  },
};
