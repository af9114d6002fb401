// Package web_test uses the API and the page as people with different Kubernetes roles would.
package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var (
	accessReviews = harness.ClusterScoped("authorization.k8s.io", "v1", "subjectaccessreviews")
)

// Rules for grant and newUser.
const (
	viewer   = `{apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [get, list]}`
	operator = `{apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [get, list, patch]}`
)

func viewerOf(app string) string {
	return fmt.Sprintf(`{apiGroups: [argoproj.io], resources: [applications], resourceNames: [%s], verbs: [get]}`, app)
}

// grant gives a subject rules in the control namespace.
func grant(e *harness.Env, role, subject string, rules ...string) {
	const head = "{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: %[1]s}, "
	e.In(e.Control).Create(harness.Roles, fmt.Sprintf(head+"kind: Role, rules: [%s]}", role, strings.Join(rules, ",")))
	e.In(e.Control).Create(harness.RoleBindings, fmt.Sprintf(head+"kind: RoleBinding, subjects: [%s], roleRef: {kind: Role, name: %[1]s}}", role, subject))
}

// client is someone who calls hookd. It keeps cookies and follows no redirect.
type client struct {
	e                *harness.Env
	url, name, token string
	http             *http.Client
}

func stranger(e *harness.Env) *client {
	jar, err := cookiejar.New(nil)
	require.NoError(e.T, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{e: e, url: e.Hookd.URL, http: &http.Client{Jar: jar, CheckRedirect: stay}}
}

// newUser returns a client with the token of a new service account.
func newUser(e *harness.Env, name string, rules ...string) *client {
	grant(e, name, fmt.Sprintf("{kind: ServiceAccount, name: %s, namespace: %s}", name, e.Control), rules...)
	e.In(e.Control).Create(harness.ServiceAccounts, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: "+name+"}}")
	c := stranger(e)
	c.name = "system:serviceaccount:" + e.Control + ":" + name
	c.token = strings.TrimSpace(e.In(e.Control).Kubectl("", "create", "token", name))
	if len(rules) > 0 {
		awaitRole(e, c.name)
	}
	return c
}

// awaitRole waits until the API server knows of a new role, since hookd would remember a refusal for a while.
func awaitRole(e *harness.Env, user string) {
	e.Eventually(func() error {
		review := e.Create(accessReviews, fmt.Sprintf(`{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview, spec: {user: %q,
  resourceAttributes: {verb: get, group: argoproj.io, resource: applications, namespace: %s, name: web}}}`, user, e.Control))
		allowed, _, _ := unstructured.NestedBool(review.Object, "status", "allowed")
		return harness.Expect(allowed, "%s has no role yet", user)
	})
}

type answer struct {
	status int
	header http.Header
	body   string
}

// call sends a request. headers alternate names and values.
func (c *client) call(method, path, body string, headers ...string) answer {
	c.e.T.Helper()
	request, err := http.NewRequestWithContext(c.e.T.Context(), method, c.url+path, strings.NewReader(body))
	require.NoError(c.e.T, err)
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.http.Do(request)
	require.NoError(c.e.T, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(c.e.T, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func (c *client) get(path string) answer { return c.call(http.MethodGet, path, "") }

func (c *client) act(app, action, body string) answer {
	return c.call(http.MethodPost, appPath(c.e, app)+"/"+action, body)
}

// read decodes an answer that must be a success.
func read[T any](c *client, path string) (value T) {
	c.e.T.Helper()
	got := c.get(path)
	require.Equal(c.e.T, http.StatusOK, got.status, got.body)
	require.NoError(c.e.T, json.Unmarshal([]byte(got.body), &value))
	return value
}

// await waits until the answer at a path contains some text, and returns it.
func (c *client) await(path, text string) (body string) {
	c.e.T.Helper()
	c.e.Eventually(func() error {
		body = c.get(path).body
		return harness.Expect(strings.Contains(body, text), "%s lacks %q: %s", path, text, body)
	})
	return body
}

func (c *client) appNames() []string {
	names := []string{}
	for _, item := range read[struct{ Items []struct{ Name string } }](c, "/api/v1/applications").Items {
		names = append(names, item.Name)
	}
	return names
}

func appPath(e *harness.Env, name string) string {
	return "/api/v1/applications/" + e.Control + "/" + name
}

func reviews(e *harness.Env, kind string) int {
	return len(harness.Writes(e.Hookd.API.Take(), kind))
}
