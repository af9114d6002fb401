package appset

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/forge"
)

func TestGeneratorsTrustTheCAThatIsConfiguredForTheirHost(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "[]") }))
	defer server.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	list := func(kind forge.Kind, trustedFor string) error {
		trust, err := credentials.NewStore(credentials.Data{CAs: map[string]string{trustedFor: ca}})
		require.NoError(t, err)
		client, err := NewHosts(nil, "argocd", trust).Connect(t.Context(), generate.Host{Kind: kind, API: server.URL})
		require.NoError(t, err)
		_, err = client.PullRequests(t.Context(), "acme/shop", forge.PullRequestQuery{})
		return err
	}
	for _, kind := range []forge.Kind{forge.GitHub, forge.GitLab, forge.Gitea} {
		assert.NoError(t, list(kind, "127.0.0.1"), kind)
	}
	assert.ErrorContains(t, list(forge.Gitea, "git.example.com"), "argocd-tls-certs-cm")
}
