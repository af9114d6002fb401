package project_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookd/hookd/internal/project"
)

func TestASourcePatternPermitsOnlyTheRepositoriesThatItNames(t *testing.T) {
	for _, c := range []struct {
		patterns           string
		permitted, refused []string
	}{
		{
			`"https://git.invalid/acme/*"`,
			[]string{"https://git.invalid/acme/shop", "https://u:p@GIT.invalid:443/Acme/shop.git/"},
			[]string{
				"https://git.invalid/acme/a/b", "https://git.invalid/acme", "https://git.invalid/acme/..", "https://git.invalid/acme/a%2Fb",
				"http://git.invalid/acme/shop", "https://git.invalid:8443/acme/shop", "git@git.invalid:acme/shop", "",
			},
		},
		{
			`"https://*.corp.invalid/acme/**"`,
			[]string{"https://git.corp.invalid/acme/a/b", "https://git.corp.invalid/acme/values.yaml?ref=main"},
			[]string{
				"https://git.corp.invalid/acme/../other/x", "https://git.corp.invalid/acme/%2e%2E/other", "https://git.corp.invalid/acme/%252e%252e/other",
				"https://git.corp.invalid/acme/..;/other", `https://git.corp.invalid/acme/..\other`, "https://git.corp.invalid/acme/..%5cother",
				"https://git.corp.invalid@other.invalid/acme/x", "https://other.invalid#.corp.invalid/acme/x", "https://other.invalid?.corp.invalid/acme/x",
				"https://other.invalid/.corp.invalid/acme/x", "https://git.corp.invalid/acme/...git",
			},
		},
		{
			`"git@git.invalid:acme/*.git"`,
			[]string{"git@git.invalid:acme/shop", "ssh://git@git.invalid:22/acme/shop.git"},
			[]string{"root@git.invalid:acme/shop", "ssh://git@git.invalid:2222/acme/shop"},
		},
		{
			`"registry.invalid:5000/charts", "oci://registry.invalid/*", "http://[::1]:*/x"`,
			[]string{"registry.invalid:5000/charts/", "oci://registry.invalid/app", "http://[::1]:3000/x"},
			[]string{"registry.invalid/charts", "oci://registry.invalid:5000/app", "http://1:3000/x"},
		},
		{`"!http://**"`, []string{"https://git.invalid/a"}, []string{"HTTP://git.invalid/a"}},
		{`"!ssh://git@GIT.invalid:acme/test"`, []string{"https://git.invalid/acme/tests"}, []string{"https://git.invalid/acme/test"}},
		{`"*", "!https://git.invalid/acme/**"`, []string{"https://git.invalid/b/c"}, []string{"git@git.invalid:acme/a/b", "https://git.invalid/b/../acme/c"}},
		{`"!https://github.com/acme/*"`, nil, []string{"https://www.github.com/acme/a", "ssh://git@ssh.github.com:443/acme/a"}},
		{`"*", "!*"`, nil, []string{"https://git.invalid/a"}},
	} {
		rules := rulesOf(t, "sourceRepos: ["+c.patterns+"]")
		for _, url := range c.permitted {
			assert.NoError(t, rules.PermitsSource(url), c.patterns)
		}
		for _, url := range c.refused {
			assert.Error(t, rules.PermitsSource(url), "%s permits %s", c.patterns, url)
		}
	}
}

func spelling(t *rapid.T, name string) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
	host := pick("git.invalid", "GIT.Invalid", "git.invalid.")
	return fmt.Sprintf(pick("https://%s/", "https://u:hunter2@%s:443/", "HTTPS://%s:0443//", "git@%s:", "ssh://x@%s:2222/"), host) +
		pick("acme/", "ACME//", "%61cme/", "acme%2F") + pick(name, strings.ToUpper(name)) + pick("", "/", ".git", ".GIT/", "/.git", ".git.git")
}

func TestEverySpellingOfADeniedRepositoryIsDenied(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules := rulesOf(t, fmt.Sprintf(`sourceRepos: ["*", %q]`, "!"+spelling(t, "payroll")))
		err := rules.PermitsSource(spelling(t, "payroll"))
		require.ErrorContains(t, err, "spec.sourceRepos[1] denies it")
		require.NotContains(t, err.Error(), "hunter2")
		require.NoError(t, rules.PermitsSource(spelling(t, "shop")))
	})
}

func TestAScopedSecretCountsAsAnEntryOfSourceRepos(t *testing.T) {
	scoped := []string{"https://git.invalid/acme/shop.git", "!https://git.invalid/acme/odd", "https://git.invalid/{"}
	rules := rulesOf(t, "{}")
	assert.NoError(t, rules.PermitsSourceOr("https://git.invalid/acme/shop", scoped))
	for _, other := range []string{"https://git.invalid/acme/blog", "http://git.invalid/acme/shop", "git@git.invalid:acme/shop"} {
		assert.ErrorIs(t, rules.PermitsSourceOr(other, scoped), project.ErrUnlisted, other)
	}
	denying := rulesOf(t, `sourceRepos: ["!https://git.invalid/acme/*"]`)
	assert.ErrorContains(t, denying.PermitsSourceOr("https://git.invalid/acme/shop", scoped), "denies it")
}
