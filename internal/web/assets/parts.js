// The small pieces that views share.
import { h } from './dom.js';

const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5';
const shapes = {
  good: ring + 'M5.4 8.2l1.8 1.8 3.4-3.8',
  bad: 'M8 2 1.6 13.4h12.8zM8 6.5v3M8 11.4v.1',
  warn: ring + 'M8 4.8v3.7M8 11v.1',
  busy: ring + 'M8 4.6V8l2.3 1.5',
  held: ring + 'M6.5 5.8v4.4M9.5 5.8v4.4',
  idle: ring + 'M5.5 8h5',
  check: 'M3.2 8.5l3 3 6.6-7',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.4 10.4 14 14',
  sync: 'M13.5 6.5a5.7 5.7 0 0 0-10.4-1.4M2.5 9.5a5.7 5.7 0 0 0 10.4 1.4M2.8 2.2v3.1h3.1M13.2 13.8v-3.1h-3.1',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M4.5 3v10l8.5-5z',
  fold: 'M6 4l4 4-4 4',
  theme: ring + 'M8 1.75v12.5M8 5l4.5-1.2M8 8.5l6-1.6M8 12l5.8-1.6',
  leave: 'M6.5 2.5h-3v11h3M7 8h7M11.5 5.5 14 8l-2.5 2.5',
  commit: 'M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M1.5 8h3.8M10.7 8h3.8',
  box: 'M8 1.8 2.5 4.8v6.4L8 14.2l5.5-3V4.8zM2.5 4.8 8 8l5.5-3.2M8 8v6.2',
};

export const icon = (name) => h('svg.icon', { viewBox: '0 0 16 16', 'aria-hidden': 'true', class: 'icon-' + name }, h('path', { d: shapes[name] }));

// Each tone has its own shape as well as its own colour.
const tones = {
  good: ['Healthy', 'Succeeded'],
  bad: ['Degraded', 'Failed', 'Error', 'SyncFailed'],
  warn: ['OutOfSync', 'Missing', 'PruneSkipped'],
  busy: ['Progressing', 'Running', 'Terminating'],
  held: ['Suspended', 'Waiting', 'Pending'],
};
const words = { OutOfSync: 'Out of sync', SyncFailed: 'Failed', PruneSkipped: 'Not pruned' };

const toneOf = (code) => Object.keys(tones).find((tone) => tones[tone].includes(code)) ?? 'idle';
export const toned = (tone, text) => h('span.status', { class: tone }, icon(tone), text);

// status shows a code. Being synced is the usual state, so it stays quiet.
export function status(code) {
  if (code === 'Synced' || code === 'Pruned') return h('span.status.quiet', icon('check'), code);
  return code && toned(toneOf(code), words[code] ?? code);
}

export const tag = (text, tone) => h('span.tag', { class: tone }, text);
export const plural = (n, one, many = one + 's') => `${n.toLocaleString()} ${n === 1 ? one : many}`;
// sentence capitalises a first word, but not a path, a field or a name.
export const sentence = (text) => text.replace(/^(?!hookd)[a-z](?=[a-z]*(?: |$))/, (first) => first.toUpperCase());
export const isCommit = (text = '') => /^[0-9a-f]{40,64}$/.test(text);
export const short = (text) => (isCommit(text) ? text.slice(0, 7) : text.replace(/^(sha256:.{12}).+/, '$1'));
export const revision = (text) => text && h('code', { title: text }, short(text));
export const commitLink = (text) => (isCommit(text) ? h('a', { href: '/commits/' + text }, revision(text)) : revision(text));
export const repoName = (url) => url.replace(/^[a-z+]+:\/\//, '').replace(/^git@/, '').replace(/(\.git)?\/?$/, '').replace(/^[^/:]+(:\d+)?[/:]/, '');
export const clusterName = (name) => (name === 'https://kubernetes.default.svc' ? 'in-cluster' : name.replace(/^https?:\/\//, ''));
export const clusterOf = ({ destination }) => clusterName(destination.name || destination.server || '');
export const isSyncing = (app) => app.phase === 'Running' || app.phase === 'Terminating';
export const userName = (name = '') => name.replace(/^system:serviceaccount:(.+):/, '$1/');
export const initiator = (by) => userName(by?.username) || (by?.automated ? 'auto-sync' : 'a manual request');

export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60e3) return `${+(ms / 1000).toFixed(ms < 10e3 ? 1 : 0)} s`;
  if (ms < 3600e3) return `${Math.round(ms / 60e3)} min`;
  if (ms < 48 * 3600e3) return `${Math.round(ms / 3600e3)} h`;
  return `${Math.round(ms / 86400e3)} days`;
}

export function ago(time) {
  if (!time) return null;
  const since = Date.now() - new Date(time);
  const text = since < -60e3 ? `in ${duration(-since)}` : since < 60e3 ? 'just now' : `${duration(since)} ago`;
  return h('time', { datetime: time, title: new Date(time).toLocaleString() }, text);
}

// external links to an http(s) address, and shows anything else as text.
export function external(address, text = address) {
  return /^https?:\/\/\S+$/i.test(address) ? h('a', { href: address, target: '_blank', rel: 'noopener noreferrer' }, text) : h('span', text);
}

export function notice(tone, title, text, ...controls) {
  return h('div.notice', { class: tone }, icon(tone), h('div', h('strong', title), text && h('p', text)), controls);
}

export function empty(shape, title, ...rest) {
  return h('div.empty', icon(shape), h('h2', title), rest.map((part) => (typeof part === 'string' ? h('p', part) : part)));
}

export const loading = () => h('p.loading', 'Loading…');
export const notLoaded = (error, ...controls) => empty('bad', 'This could not be loaded', sentence(error.message) + '.', ...controls);

export function heading(title, lead, control) {
  return h('header.heading', h('div', h('h1', { tabindex: -1 }, title), lead && h('p.lead', lead)), control);
}

// facts lists the pairs of a name and a value, less those with no value.
export function facts(pairs) {
  return h('dl.facts', pairs.filter(([, value]) => [value].flat().some(Boolean)).map(([name, value]) => h('div', h('dt', name), h('dd', value))));
}

export function table(name, columns, rows) {
  return h('div.card', h('table.rows', { class: name }, h('thead', h('tr', columns.map((title) => h('th', { scope: 'col' }, title)))), h('tbody', rows)));
}

export const objectKey = ({ group, kind, namespace, name }) => [group, kind, namespace, name].join('/');
export const objectName = (object) => h('span.object', h('span.kind', object.kind), h('span.name', { title: object.namespace }, object.name));
