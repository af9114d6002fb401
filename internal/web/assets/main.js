// Picks the view for the address, loads its data and draws it inside the frame.
// A view is {section, title(...parts), load(...parts), render(data, ...parts)}, with the parts that its path captures.
// One that shows a single app names it with follows(...parts).
import { get, remove } from './api.js';
import { h, update } from './dom.js';
import { onKey, showShortcuts } from './keys.js';
import { follow } from './live.js';
import { empty, icon, loading, notice, notLoaded, sentence, userName } from './parts.js';
import { refresh } from './router.js';
import { appView } from './views/app.js';
import { appsView } from './views/apps.js';
import { showLogin } from './views/login.js';
import { commitView, pushesView } from './views/pushes.js';
import { setsView } from './views/sets.js';

const routes = [
  [/^\/(?:applications\/?)?$/, appsView],
  [/^\/applications\/([^/]+)\/([^/]+)(?:\/([^/]+))?\/?$/, appView],
  [/^\/applicationsets$/, setsView],
  [/^\/pushes$/, pushesView],
  [/^\/commits\/([^/]+)$/, commitView],
];
const sections = [['/applications', 'Applications'], ['/pushes', 'Pushes'], ['/applicationsets', 'ApplicationSets']];
const nowhere = { title: () => 'Not found', load: () => Promise.reject(Object.assign(new Error('there is no such page'), { status: 404 })) };

const page = document.getElementById('page');
let user;
let current; // {view, parts, subject, data, error}

function switchTheme() {
  const root = document.documentElement;
  const dark = (root.dataset.theme || (matchMedia('(prefers-color-scheme: dark)').matches && 'dark')) === 'dark';
  root.dataset.theme = dark ? 'light' : 'dark';
  localStorage.setItem('theme', root.dataset.theme);
}

function topBar() {
  const tool = (shape, label, onclick) => h('button.tool', { onclick, title: label, 'aria-label': label }, shape);
  const logOut = () => remove('/session').then(() => location.assign('/login'));
  return h('header.top', h('div',
    h('a.brand', { href: '/applications' }, h('img', { src: '/assets/icon.svg', alt: '' }), 'hookd'),
    h('nav', { 'aria-label': 'Sections' }, sections.map(([href, name]) => h('a', { href, 'aria-current': current.view.section === href && 'page' }, name))),
    h('span.user', { title: user?.username }, userName(user?.username)),
    h('span.tools', tool('?', 'Keyboard shortcuts', showShortcuts), tool(icon('theme'), 'Switch between light and dark', switchTheme), tool(icon('leave'), 'Log out', logOut))));
}

const isNowhere = (error) => error?.status === 404 || error?.status === 400;

function content({ view, parts, data, error }) {
  if (isNowhere(error)) {
    return empty('search', 'Nothing here', sentence(error.message) + '.', h('a.button', { href: '/applications' }, 'All applications'));
  }
  if (data) return view.render(data, ...parts);
  return error ? notLoaded(error, h('button', { onclick: refresh }, 'Try again')) : loading();
}

function draw() {
  const stale = current.data && current.error && !isNowhere(current.error);
  update(page, [
    h('a.skip', { href: '#main' }, 'Skip to content'),
    topBar(),
    h('main', { id: 'main', key: current.subject }, content(current)),
    h('div.stale', { role: 'alert' }, stale && notice('warn', 'This may be out of date', sentence(current.error.message) + '. Trying again…')),
  ]);
}

// load asks once at a time; hints that come meanwhile fold into one more request.
async function load() {
  const mine = current;
  if (mine.loading) return void (mine.again = true);
  mine.loading = true;
  do {
    mine.again = false;
    try {
      [mine.data, user] = await Promise.all([mine.view.load(...mine.parts), user ?? get('/session')]);
      mine.error = undefined;
    } catch (error) {
      mine.error = error;
    }
    if (mine !== current) return;
    draw();
  } while (mine.again);
  mine.loading = false;
}

async function navigate() {
  const [pattern, view] = routes.find(([pattern]) => pattern.test(location.pathname)) ?? [/^/, nowhere];
  const parts = pattern.exec(location.pathname).slice(1);
  const subject = [view.section, ...parts.slice(0, 2)].join('/');
  const arrived = subject !== current?.subject;
  const first = !current;
  // What is on screen stays while a filter or a tab loads.
  current = { view, parts, subject, data: arrived ? undefined : current.data };
  document.title = `${view.title(...parts)} · hookd`;
  follow(view.follows?.(...parts) ?? '', load);
  draw();
  if (arrived) scrollTo(0, 0);
  await load();
  if (arrived && !first) document.querySelector(location.hash === '#search' ? '#search' : 'h1')?.focus({ preventScroll: true });
}

if (location.pathname === '/login') {
  showLogin(page);
} else {
  addEventListener('navigate', navigate);
  addEventListener('refresh', load);
  addEventListener('keydown', onKey);
  navigate();
}
