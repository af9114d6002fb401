package credentials

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// secret builds a Secret from key=value pairs. A name that ends in * is a template.
func secret(name, url string, pairs ...string) Secret {
	s := Secret{Name: name, Template: strings.HasSuffix(name, "*"), Data: map[string]string{"url": url}}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		s.Data[key] = value
	}
	return s
}

func storeOf(t *testing.T, secrets ...Secret) *Store {
	store, err := NewStore(Data{Secrets: secrets})
	require.NoError(t, err)
	return store
}

func TestTheMostSpecificSecretIsChosen(t *testing.T) {
	const login = "password=p"
	store := storeOf(t,
		secret("shop", "https://git.example.com/acme/shop.git", login),
		secret("shop-team", "https://git.example.com/acme/shop", login, "project=team"),
		secret("scoped", "https://other.example.com/scoped", login, "project=team"),
		secret("bare", "https://git.example.com/acme/bare"),
		secret("public", "https://public.example.com/repo"),
		secret("host*", "https://git.example.com", login),
		secret("acme*", "https://git.example.com/acme/", login),
		secret("partial*", "https://git.example.com/acme/web-", login),
		secret("ssh*", "git@git.example.com:acme", "sshPrivateKey=k"),
		secret("registry", "registry.example.com:5000/charts", login, "enableOCI=true"),
	)
	for _, c := range []struct{ url, project, want string }{
		{"https://git.example.com/acme/shop", "default", "shop"},
		{"https://user@GIT.example.com:443/Acme/Shop.git/", "default", "shop"},
		{"https://git.example.com/acme/shop", "team", "shop-team"},
		{"https://other.example.com/scoped", "default", ""},
		{"https://other.example.com/scoped", "", ""},
		{"https://git.example.com/acme/shop-old", "default", "acme*"},
		{"https://git.example.com/acme/bare", "default", "acme*"},
		{"https://git.example.com/acme/web-app", "default", "partial*"},
		{"https://git.example.com/acme-two/x", "default", "host*"},
		{"https://git.example.com/acme/../else/x", "default", "host*"},
		{"https://public.example.com/repo", "default", "public"},
		{"ssh://git@git.example.com/acme/shop.git", "default", "ssh*"},
		{"git@git.example.com:acme/shop.git", "default", "ssh*"},
		{"oci://registry.example.com:5000/charts", "default", "registry"},
		{"oci://registry.example.com:5000/charts/infra", "default", "registry"},
		{"oci://registry.example.com:5000/charts-old", "default", ""},
		{"https://git.example.com.evil.test/acme/shop", "default", ""},
		{"https://git.example.com@evil.test/acme/shop", "default", ""},
		{"https://git.example.com:8443/acme/shop", "default", ""},
		{"http://git.example.com/acme/shop", "default", ""},
		{"git@git.example.com.evil.test:acme/shop", "default", ""},
		{"git@git.example.com#@evil.test:acme/shop", "default", ""},
		{"ssh://git@git.example.com?@evil.test/acme/shop", "default", ""},
		{"https://git.example.com#@evil.test/acme/shop", "default", ""},
		{"not a url", "default", ""},
	} {
		credential, err := store.For(t.Context(), c.url, c.project)
		require.NoError(t, err)
		assert.Equal(t, c.want, credential.ID, "%s in project %q", c.url, c.project)
	}
}

func TestRepositoryKeepsItsSettingsUnderATemplatesLogin(t *testing.T) {
	store := storeOf(t,
		secret("own", "https://git.example.com/shop", "insecure=true", "proxy=http://own.test"),
		secret("all*", "https://git.example.com", "username=u", "password=p\n", "proxy=http://shared.test"))
	credential, err := store.For(t.Context(), "https://git.example.com/shop", "")
	require.NoError(t, err)
	assert.True(t, credential == Credential{ID: "all*", Username: "u", Password: "p", Insecure: true, Proxy: "http://own.test"})
}

func TestNilStoreHasNothing(t *testing.T) {
	var store *Store
	credential, err := store.For(t.Context(), "https://git.example.com/shop", "")
	require.NoError(t, err)
	assert.Zero(t, credential)
	_, err = store.ResolveName("@stable", "")
	assert.ErrorContains(t, err, "no repository Secret")
}

func TestUnusableKeyIsAnErrorThatNamesIt(t *testing.T) {
	for _, pair := range []string{
		"enableLfs=true", "gcpServiceAccountKey=hunter2", "useAzureWorkloadIdentity=true", "insecure=hunter2",
		"githubAppID=hunter2", "githubAppPrivateKey=hunter2", "tlsClientCertKey=hunter2", "proxy=ftp://hunter2", "password=hunter2\nb",
	} {
		key, _, _ := strings.Cut(pair, "=")
		for _, name := range []string{"broken", "broken*"} {
			_, err := storeOf(t, secret(name, "https://git.example.com/shop", pair)).For(t.Context(), "https://git.example.com/shop", "")
			require.ErrorContains(t, err, "key "+key)
			assert.ErrorContains(t, err, "Secret broken")
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
	_, err := storeOf(t, secret("off", "https://git.example.com/shop", "enableLfs=false")).For(t.Context(), "https://git.example.com/shop", "")
	assert.NoError(t, err)
}

func TestHelmRepositoryByName(t *testing.T) {
	store := storeOf(t,
		secret("a", "https://charts.example.com/long/path", "name=stable"),
		secret("b", "https://team.example.com", "name=stable", "project=team"))
	for project, want := range map[string]string{"default": "https://charts.example.com/long/path", "team": "https://team.example.com"} {
		url, err := store.ResolveName("@stable", project)
		require.NoError(t, err)
		assert.Equal(t, want, url)
	}
	_, err := store.ResolveName("alias:other", "team")
	assert.ErrorContains(t, err, `no repository Secret has the name "other"`)
}

func TestRedactHidesEachFormOfALogin(t *testing.T) {
	c := Credential{
		ID: "shop", Username: "user", Password: "p@ss word", BearerToken: "bearer-1",
		SSHPrivateKey: "-----BEGIN-----\nkeyline\n-----END-----", Proxy: "http://me:proxy-1@proxy.test",
	}
	assert.Equal(t, "*** *** *** *** *** *** https://***@host/x git@host:x",
		c.Redact("p@ss word p%40ss+word dXNlcjpwQHNzIHdvcmQ= bearer-1 keyline proxy-1 https://a:b@c@host/x git@host:x"))
	assert.Equal(t, "credential shop credential shop", fmt.Sprintf("%+v %#v", c, c))
}
