// Package sources_test deploys every kind of source, from public and private hosts.
package sources_test

import (
	"fmt"
	"testing"

	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// shortDebounce spares tests that push often the wait for a window to end.
const shortDebounce = "--debounce=20ms"

// source returns a patch for an app's source, from the inside of a YAML flow mapping.
func source(format string, args ...any) string {
	return "spec: {source: {" + fmt.Sprintf(format, args...) + "}}"
}

// createRepository creates a repository Secret, with further keys given as the inside of a YAML flow mapping.
func createRepository(e *harness.Env, name, url, keys string) {
	e.T.Helper()
	e.In(e.Control).Create(harness.Secrets, fmt.Sprintf(`{apiVersion: v1, kind: Secret,
  metadata: {name: %s, labels: {argocd.argoproj.io/secret-type: repository}}, stringData: {url: %q, %s}}`, name, url, keys))
}
