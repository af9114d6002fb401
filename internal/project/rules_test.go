package project_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/project"
)

func TestMain(m *testing.M) {
	// Set before flags are parsed, so that -rapid.seed overrides it.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	prod = project.Destination{Server: "https://prod.invalid", Name: "prod", Namespace: "shop"}
	app  = &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "hookd"}}
)

func compile(t require.TestingT, spec string) (*project.Rules, error) {
	p := &v1alpha1.AppProject{ObjectMeta: metav1.ObjectMeta{Name: "team", Namespace: "hookd"}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &p.Spec))
	return project.Compile(p)
}

func rulesOf(t require.TestingT, spec string) *project.Rules {
	rules, err := compile(t, spec)
	require.NoError(t, err)
	return rules
}

func TestDefaultPermitsEverythingAndEmptyNothing(t *testing.T) {
	open, err := project.Compile(project.Default("hookd"))
	require.NoError(t, err)
	for rules, want := range map[*project.Rules]bool{open: true, rulesOf(t, "{}"): false} {
		assert.Equal(t, want, rules.PermitsSource("https://git.invalid/a/b") == nil)
		assert.Equal(t, want, rules.PermitsDestination(prod) == nil)
		assert.Equal(t, want, rules.PermitsDestination(project.Destination{Server: prod.Server, Name: prod.Name}) == nil)
		assert.Equal(t, want, rules.PermitsObject(prod, kube.Key{Kind: "Namespace", Name: "a"}) == nil)
		assert.Equal(t, want, rules.PermitsObject(prod, kube.Key{Kind: "Pod", Namespace: "a", Name: "a"}) == nil)
	}
}

func TestAProjectThatCannotBeEnforcedNamesTheField(t *testing.T) {
	window := func(fields string) string { return "syncWindows: [{" + fields + "}]" }
	for spec, field := range map[string]string{
		`signatureKeys: [{keyID: ABC}]`:                                        "spec.signatureKeys",
		`sourceIntegrity: {git: {policies: [{gpg: {mode: head}}]}}`:            "spec.sourceIntegrity",
		`sourceRepos: ["*", "![a"]`:                                            "spec.sourceRepos[1]",
		`sourceRepos: [` + strings.Repeat("a", 600) + `]`:                      "spec.sourceRepos[0]",
		`sourceNamespaces: ["/(/"]`:                                            "spec.sourceNamespaces[0]",
		`destinations: [{namespace: "a{"}]`:                                    "spec.destinations[0].namespace",
		`destinations: [{name: "}{"}]`:                                         "spec.destinations[0].name",
		`destinations: [{server: "a{b,}"}]`:                                    "spec.destinations[0].server",
		`clusterResourceBlacklist: [{kind: "["}]`:                              "spec.clusterResourceBlacklist[0].kind",
		`destinationServiceAccounts: [{defaultServiceAccount: "a:b:c"}]`:       "defaultServiceAccount",
		`destinationServiceAccounts: [{defaultServiceAccount: ""}]`:            "defaultServiceAccount",
		window(`kind: Deny, schedule: "* * * * *", duration: 1h`):              "[0].kind",
		window(`kind: deny, schedule: "TZ=UTC", duration: 1h`):                 "[0].schedule",
		window(`kind: deny, schedule: "61 * * * *", duration: 1h`):             "[0].schedule",
		window(`kind: deny, schedule: "* * * * *", duration: 1d`):              "[0].duration",
		window(`kind: deny, schedule: "* * * * *", duration: 1h, timeZone: X`): "[0].timeZone",
	} {
		_, err := compile(t, spec)
		assert.ErrorContains(t, err, field, spec)
	}
	rulesOf(t, `{roles: [{name: ci}], sourceIntegrity: {git: {policies: [{gpg: {mode: none}}]}}}`)
}

func TestNoPatternPanics(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune(`ab*?{},[]!-\/:@.`)), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			p, pattern := project.Default("hookd"), text.Draw(t, "pattern")
			p.Spec.SourceRepos, p.Spec.SourceNamespaces = []string{pattern}, []string{pattern}
			rules, err := project.Compile(p)
			if err != nil {
				require.ErrorContains(t, err, "spec.source")
				continue
			}
			value := text.Draw(t, "value")
			require.NotPanics(t, func() { _, _ = rules.PermitsSource(value), rules.PermitsAppIn(value) }, "%q on %q", pattern, value)
		}
	})
}

func TestAppsMayLiveOnlyInAProjectsSourceNamespaces(t *testing.T) {
	rules := rulesOf(t, `sourceNamespaces: ["{team,{squad,crew}}-[a-z]*", "/^dev-[0-9]+$/"]`)
	for namespace, want := range map[string]bool{"hookd": true, "team-a": true, "dev-12": true, "dev-x": false, "other": false} {
		assert.Equal(t, want, rules.PermitsAppIn(namespace) == nil, namespace)
	}
}

func TestADestinationMustBeAllowedAndNotDenied(t *testing.T) {
	const anywhere = `{server: "*", namespace: "*"}, `
	for entries, want := range map[string]bool{
		`{server: "https://prod.invalid/", namespace: "sh*"}`:          true,
		`{name: prod, namespace: shop}`:                                true,
		`{name: prod, namespace: other}, {name: dev, namespace: shop}`: false,
		`{server: "*", namespace: "!kube-*"}`:                          true,
		`{name: "!dev", namespace: "*"}`:                               true,
		`{namespace: "*"}`:                                             false,
		anywhere + `{server: "*", namespace: "!shop"}`:                 false,
		anywhere + `{name: prod, namespace: "!shop"}`:                  false,
		anywhere + `{name: dev, namespace: "!shop"}`:                   true,
		anywhere + `{server: "!https://prod.*", namespace: "*"}`:       false,
		anywhere + `{server: "!https://prod.*", namespace: other}`:     true,
		anywhere + `{name: "!prod", namespace: other}`:                 false,
	} {
		assert.Equal(t, want, rulesOf(t, "destinations: ["+entries+"]").PermitsDestination(prod) == nil, entries)
	}
}

func TestAScopedClusterIsPermittedToItsOwnProject(t *testing.T) {
	own, foreign := prod, prod
	own.ClusterProject, foreign.ClusterProject = "team", "other"
	assert.NoError(t, rulesOf(t, "{}").PermitsDestination(own))
	assert.Error(t, rulesOf(t, "{}").PermitsDestination(foreign))
	assert.Error(t, rulesOf(t, `destinations: [{server: "*", namespace: "!shop"}]`).PermitsDestination(own))
	only := rulesOf(t, `{permitOnlyProjectScopedClusters: true, destinations: [{server: "*", namespace: "*"}]}`)
	assert.NoError(t, only.PermitsDestination(own))
	assert.ErrorContains(t, only.PermitsDestination(foreign), "permitOnlyProjectScopedClusters")
	assert.Error(t, only.PermitsDestination(prod))
}

func TestARefusedObjectNamesTheListThatRefusesIt(t *testing.T) {
	const destinations = "destinations: [{name: prod, namespace: shop}]\n"
	rules := rulesOf(t, destinations+`
clusterResourceWhitelist: [{group: "", kind: Namespace, name: "team-*"}]
clusterResourceBlacklist: [{group: "*", kind: "*", name: team-admin}]
namespaceResourceBlacklist: [{group: "*.k8s.io", kind: "Role*"}]`)
	pod := kube.Key{Kind: "Pod", Namespace: "shop", Name: "a"}
	assert.NoError(t, rules.PermitsObject(prod, pod))
	assert.NoError(t, rules.PermitsObject(prod, kube.Key{Kind: "Namespace", Name: "team-a"}))
	for key, field := range map[kube.Key]string{
		{Kind: "Namespace", Name: "kube-system"}:                                     "clusterResourceWhitelist",
		{Group: "other", Kind: "Namespace", Name: "team-a"}:                          "clusterResourceWhitelist",
		{Kind: "Namespace", Name: "team-admin"}:                                      "clusterResourceBlacklist",
		{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding", Namespace: "shop"}: "namespaceResourceBlacklist",
		{Kind: "Pod", Namespace: "kube-system", Name: "a"}:                           "spec.destinations",
	} {
		assert.ErrorContains(t, rules.PermitsObject(prod, key), field)
	}
	assert.ErrorContains(t, rulesOf(t, destinations+"namespaceResourceWhitelist: []").PermitsObject(prod, pod), "namespaceResourceWhitelist")
}

func TestTheFirstServiceAccountThatMatchesIsUsed(t *testing.T) {
	user, err := rulesOf(t, "{}").ServiceAccount(app, prod)
	require.NoError(t, err)
	assert.Empty(t, user)

	rules := rulesOf(t, `destinationServiceAccounts:
- {server: "https://prod.*", namespace: shop, defaultServiceAccount: "ci:first"}
- {server: "https://prod.*", namespace: "*", defaultServiceAccount: second}`)
	for namespace, want := range map[string]string{"shop": "ci:first", "blog": "blog:second", "": "hookd:second"} {
		user, err := rules.ServiceAccount(app, project.Destination{Server: prod.Server, Namespace: namespace})
		require.NoError(t, err)
		assert.Equal(t, "system:serviceaccount:"+want, user)
	}
	_, err = rules.ServiceAccount(app, project.Destination{Server: "https://dev.invalid", Namespace: "shop"})
	assert.ErrorContains(t, err, "destinationServiceAccounts")
}

func TestAProjectNamesOnlyTheClustersThatItMayDeployTo(t *testing.T) {
	rules := rulesOf(t, `{destinations: [{server: "https://dev.invalid", namespace: shop}, {name: "test-*", namespace: shop}]}`)
	assert.True(t, rules.NamesCluster("https://dev.invalid", "", ""))
	assert.True(t, rules.NamesCluster("https://other.invalid", "test-1", ""))
	assert.True(t, rules.NamesCluster(prod.Server, prod.Name, "team"), "one that is scoped to it")
	assert.False(t, rules.NamesCluster(prod.Server, prod.Name, ""))
	assert.False(t, rules.NamesCluster(prod.Server, "", ""), "one that has no name")
}
