package generate_test

import (
	"context"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/giteatest"
)

type world struct {
	files fstest.MapFS
	token string
}

func (w world) Open(context.Context, string, string) (fs.FS, error) { return w.files, nil }

func (world) List() []clusters.Info {
	return []clusters.Info{{Name: "in-cluster"}, {Name: "EU_1", Server: "https://eu", HasSecret: true, Labels: map[string]string{"env": "prod"}}}
}

func (w world) Connect(_ context.Context, host generate.Host) (forge.Client, error) {
	return forge.New(forge.Config{Kind: host.Kind, API: host.API, Token: w.token})
}

func (w world) sources() generate.Sources { return generate.Sources{Git: w, Clusters: w, Forges: w} }

var repository = world{files: fstest.MapFS{
	"apps/a/c.yaml": {Data: []byte("tier: {name: gold}")}, "apps/b/deep/c.yaml": {Data: []byte("[{tier: {name: x}}, {tier: {name: z}}]")},
	"apps/.hidden/f": {}, "apps/README": {}, "bad/c.yaml": {Data: []byte("a: 1\n  b: 2")},
}}

func newGenerator(spec string) (*generate.Generator, error) {
	set := &v1alpha1.ApplicationSet{}
	if err := yaml.UnmarshalStrict([]byte(spec), &set.Spec); err != nil {
		return nil, err
	}
	return generate.New(set)
}

func (w world) run(ctx context.Context, spec string) (generate.Result, error) {
	g, err := newGenerator(spec)
	if err != nil {
		return generate.Result{}, err
	}
	return g.Run(ctx, w.sources())
}

func named(goTemplate bool, name, generators string) string {
	return fmt.Sprintf("{goTemplate: %t, template: {metadata: {name: %q}}, generators: [%s]}", goTemplate, name, generators)
}

func (w world) names(t *testing.T, spec string) (names []string) {
	t.Helper()
	result, err := w.run(t.Context(), spec)
	require.NoError(t, err, spec)
	for _, app := range result.Apps {
		require.NoError(t, app.Problem, app.Name)
		names = append(names, app.Name)
	}
	return names
}

func TestGeneratorsYieldTheirParameters(t *testing.T) {
	const dirs = `{git: {directories: [{path: apps/*}]}}`
	for spec, want := range map[string][]string{
		named(false, "{{k}}-{{values.v}}", `{list: {elements: [{k: a, values: {v: b}}]}}`):                                                                                               {"a-b"},
		named(true, "{{.k}}", `{list: {elementsYaml: "[{k: a, u: 'x://'}, {k: b}]"}, selector: {matchLabels: {u: 'x://'}}}`):                                                             {"a"},
		named(false, "{{nameNormalized}}", `{clusters: {}}`):                                                                                                                             {"in-cluster", "eu-1"},
		named(true, "{{.metadata.labels.env}}", `{clusters: {selector: {matchExpressions: [{key: x, operator: DoesNotExist}]}}}`):                                                        {"prod"},
		named(true, "n{{len .clusters}}", `{clusters: {flatList: true}}`):                                                                                                                {"n2"},
		named(false, "{{path[0]}}-{{path.basename}}", dirs):                                                                                                                              {"apps-a", "apps-b"},
		named(true, "{{.p.path.basename}}", `{git: {pathParamPrefix: p, directories: [{path: apps/a, exclude: true}, {path: apps/*}]}}`):                                                 {"b"},
		named(false, "{{path.basename}}-{{tier.name}}", `{git: {files: [{path: apps/*.yaml}]}}`):                                                                                         {"a-gold", "deep-x", "deep-z"},
		named(true, "{{.tier.name}}", `{matrix: {generators: [`+dirs+`, {git: {files: [{path: "{{.path.path}}/c.yaml"}]}}]}}`):                                                           {"gold"},
		named(true, "{{.values.v}}", `{matrix: {generators: [{list: {elements: [{k: a}]}}, {clusters: {values: {v: "{{.k}}-{{.nameNormalized}}"}}}]}}`):                                  {"a-in-cluster", "a-eu-1"},
		named(true, "{{.k}}", `{matrix: {generators: [{list: {elements: [{k: first}]}}, {list: {elements: [{k: second}]}}]}}`):                                                           {"first"},
		named(true, "{{.k}}{{.m.a}}{{.m.b}}", `{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: p, m: {a: 1, b: 2}}]}}, {list: {elements: [{k: p, m: {b: 3}}, {k: q}]}}]}}`): {"p13"},
		named(false, "a", `{list: {elements: [{}], template: {metadata: {name: own}, spec: {project: ""}}}}`):                                                                            {"own"},
	} {
		assert.Equal(t, want, repository.names(t, spec), spec)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for spec, want := range map[string]string{
		named(false, "a", `{plugin: {}}`):                                                                              "spec.generators[0].plugin: not supported",
		named(false, "a", `{pullRequest: {bitbucket: {}}}`):                                                            "bitbucket is not supported",
		named(false, "a", `{list: {elements: [{k: 1}]}}`):                                                              "elements[0]: k must be a string",
		named(false, "a", `{git: {files: [{path: bad/*}]}}`):                                                           "bad/c.yaml: line 2: invalid YAML",
		named(true, "{{.a", `{list: {elements: [{}]}}`):                                                                "spec.template.metadata.name",
		`{template: {spec: {syncPolicy: {automated: {enabeld: false}}}}}`:                                              "spec.template.spec.syncPolicy.automated.enabeld: unknown field",
		named(false, "a", `{matrix: {generators: [{list: {}}, {merge: {mergeKey: [a]}}]}}`):                            "mergeKey",
		named(false, "a", `{matrix: {generators: [{list: {elements: [{k: a}]}}, {list: {elements: [{k: b}]}}]}}`):      `both generators yield "k"`,
		named(false, "a", `{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a}, {k: a}]}}, {list: {}}]}}`): "two sets of parameters",
	} {
		_, err := repository.run(t.Context(), spec)
		assert.ErrorContains(t, err, want)
	}
}

func TestABadValueStopsOnlyItsOwnApp(t *testing.T) {
	result, err := repository.run(t.Context(), `
goTemplate: true
generators: [{list: {elements: [{k: a, auto: true}, {k: b, auto: "false"}, {k: c, auto: maybe}, {k: d}, {k: e, auto: true}, {k: e, auto: true}]}}]
template: {metadata: {name: "{{.k}}"}, spec: {revisionHistoryLimit: "{{add 1 2}}", syncPolicy: {automated: {enabled: "{{.auto}}"}}}}`)
	require.NoError(t, err)
	assert.NotNil(t, appspec.Automated(result.App("a").Application))
	assert.EqualValues(t, 3, *result.App("a").Application.Spec.RevisionHistoryLimit)
	assert.Nil(t, appspec.Automated(result.App("b").Application))
	assert.ErrorContains(t, result.App("c").Problem, `spec.syncPolicy.automated.enabled: "maybe" is not true or false`)
	assert.Error(t, result.App("d").Problem)
	assert.ErrorContains(t, result.App("e").Problem, "more than once")
}

func TestATemplatePatchMergesButKeepsTheProject(t *testing.T) {
	result, err := repository.run(t.Context(), `
goTemplate: true
generators: [{list: {elements: [{k: empty, p: ""}, {k: bare, p: "spec:"}, {k: blank, p: "spec: {syncPolicy: {automated: {enabled: }}}"},
  {k: full, p: "spec: {project: other, source: {helm: {valuesObject: {a: {c: 2}}}}}"}]}}]
template: {metadata: {name: "{{.k}}"}, spec: {project: mine, source: {helm: {valuesObject: {a: {b: 1}}}}}}
templatePatch: "{{.p}}"`)
	require.NoError(t, err)
	for name, values := range map[string]string{"empty": `{"a":{"b":1}}`, "bare": `{"a":{"b":1}}`, "full": `{"a":{"b":1,"c":2}}`} {
		app := result.App(name).Application
		assert.JSONEq(t, values, string(app.Spec.Source.Helm.ValuesObject.Raw))
		assert.Equal(t, "mine", app.Spec.Project)
		assert.Equal(t, []string{appspec.ResourcesFinalizer}, app.Finalizers)
	}
	assert.Error(t, result.App("blank").Problem)
}

func fleet(t require.TestingT) (*generate.Generator, world) {
	w := world{files: fstest.MapFS{}}
	for i := range 1000 {
		w.files[fmt.Sprintf("apps/a%d/f", i)] = &fstest.MapFile{}
	}
	g, err := newGenerator(named(true, "{{.path.basename}}", `{git: {directories: [{path: apps/*}]}}`))
	require.NoError(t, err)
	return g, w
}

func TestOnlyNewParametersAreRendered(t *testing.T) {
	g, w := fleet(t)
	before, err := g.Run(t.Context(), w.sources())
	require.NoError(t, err)
	w.files["apps/new/f"] = &fstest.MapFile{}
	after, err := g.Run(t.Context(), w.sources())
	require.NoError(t, err)
	require.Len(t, after.Apps, 1001)
	for _, app := range before.Apps {
		require.Same(t, app, after.App(app.Name))
	}
}

func BenchmarkRunAgainWithAThousandFolders(b *testing.B) {
	g, w := fleet(b)
	for b.Loop() {
		_, err := g.Run(b.Context(), w.sources())
		require.NoError(b, err)
	}
}

func TestHostGeneratorsOnGitea(t *testing.T) {
	ctx := t.Context()
	gitea, err := giteatest.Start(ctx, giteatest.Config{Dir: t.TempDir(), PageSize: 1})
	require.NoError(t, err)
	t.Cleanup(gitea.Stop)
	require.NoError(t, gitea.CreateOrg(ctx, "acme"))
	require.NoError(t, gitea.CreateRepo(ctx, "acme/shop", giteatest.RepoOptions{Private: true}))
	for _, branch := range []string{"feat/My_Cart", "docs"} {
		_, err = gitea.Commit(ctx, "acme/shop", giteatest.Change{NewBranch: branch, Write: map[string]string{branch[:4] + "/f": "x"}})
		require.NoError(t, err)
		_, err = gitea.CreatePullRequest(ctx, "acme/shop", branch, branch)
		require.NoError(t, err)
	}
	w, host := world{token: gitea.Token}, fmt.Sprintf("api: %q, owner: acme", gitea.URL)
	assert.Equal(t, []string{"pr1-feat-my-cart"}, w.names(t, named(false, "pr{{number}}-{{branch_slug}}",
		`{pullRequest: {gitea: {`+host+`, repo: shop}, filters: [{branchMatch: ^feat, targetBranchMatch: main}]}}`)))
	assert.Equal(t, []string{"shop-docs"}, w.names(t, named(false, "{{repository}}-{{branchNormalized}}",
		`{scmProvider: {gitea: {`+host+`, allBranches: true}, filters: [{pathsExist: [docs]}]}}`)))

	_, err = w.run(ctx, named(false, "a", `{pullRequest: {gitea: {`+host+`, repo: gone}}}`))
	assert.ErrorIs(t, err, forge.ErrNotFound)
	none, err := w.run(ctx, named(false, "a", `{pullRequest: {gitea: {`+host+`, repo: shop}, filters: [{titleMatch: none}]}}, {scmProvider: {gitea: {`+host+`}, filters: [{repositoryMatch: none}]}}`))
	require.NoError(t, err)
	assert.Equal(t, []int{1}, none.Empty, "having no pull request needs no approval")
}
