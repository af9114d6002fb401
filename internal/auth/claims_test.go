package auth

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClaimsNameAUserAndGroups(t *testing.T) {
	config := OIDCConfig{UserClaim: "sub", UserPrefix: "u:", GroupsClaim: "roles", GroupsPrefix: "g:"}
	user, err := config.user(map[string]any{"sub": "dana", "roles": "admins"})
	require.NoError(t, err)
	assert.Equal(t, User{Name: "u:dana", Groups: []string{"g:admins"}}, user)

	_, err = config.user(map[string]any{"sub": 7.0})
	assert.ErrorContains(t, err, `"sub"`)
	_, err = config.user(map[string]any{"sub": "dana", "roles": map[string]any{}})
	assert.ErrorContains(t, err, `"roles"`)
}

func TestAPrefixAndAClaimCannotSpellAReservedNameTogether(t *testing.T) {
	config := OIDCConfig{UserClaim: "sub", UserPrefix: "sys", GroupsClaim: "groups", GroupsPrefix: "sys"}
	_, err := config.user(map[string]any{"sub": "tem:admin"})
	assert.ErrorContains(t, err, "belong to Kubernetes")
	user, err := config.user(map[string]any{"sub": "op", "groups": []any{"tem:masters"}})
	require.NoError(t, err)
	assert.Empty(t, user.Groups)
}

func TestBadProviderSettingsAreNamed(t *testing.T) {
	for flag, config := range map[string]OIDCConfig{
		"--oidc-issuer must be an https": {Issuer: "http://id.example", ClientID: "a", UserClaim: "sub"},
		"--oidc-issuer":                  {ClientID: "a"},
		"--oidc-client-id":               {Issuer: "https://id.example", UserClaim: "sub"},
		"--oidc-groups-prefix":           {Issuer: "https://id.example", ClientID: "a", UserClaim: "sub", GroupsPrefix: "system:"},
	} {
		assert.ErrorContains(t, config.Validate(), flag)
	}
}

func TestACAFileWithNoCertificateIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "ca.crt")
	require.NoError(t, os.WriteFile(file, []byte("text"), 0o600))
	_, err := newProvider(OIDCConfig{CAFile: file}, "https://hookd.example")
	assert.EqualError(t, err, "--oidc-ca-file: "+file+" holds no PEM certificate")
}
