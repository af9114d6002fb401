// Talks to /api/v1.

async function call(method, path, body) {
  let response;
  try {
    response = await fetch('/api/v1' + path, { method, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
  } catch {
    throw new Error('hookd is not answering');
  }
  const answer = await response.json().catch(() => null);
  if (response.status === 401 && location.pathname !== '/login') {
    location.assign('/login?next=' + encodeURIComponent(location.pathname + location.search));
  }
  if (!response.ok || !answer) {
    throw Object.assign(new Error(answer?.error ?? `hookd answered ${response.status}`), { status: response.status });
  }
  return answer;
}

export const get = (path) => call('GET', path);
export const post = (path, body = {}) => call('POST', path, body);
export const remove = (path) => call('DELETE', path);

// appPath is an app's address, on the page and in the API.
export const appPath = ({ namespace, name }) => `/applications/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;

// listPath is that of the apps which match some filters.
export const listPath = (filters) => '/applications?' + new URLSearchParams(filters);
