package appset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/gitserver"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
)

type oneProject v1alpha1.AppProjectSpec

func (p oneProject) Get(name string) (*project.Rules, error) {
	return project.Compile(&v1alpha1.AppProject{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "control"}, Spec: v1alpha1.AppProjectSpec(p)})
}

func TestATenantsGeneratorReadsTheRepositoriesOfItsProjectsSecrets(t *testing.T) {
	const host = "https://git.example.com/"
	var data credentials.Data
	for name, owner := range map[string]string{"own": "team", "foreign": "other", "shared": ""} {
		data.Secrets = append(data.Secrets, credentials.Secret{Name: name, Data: map[string]string{"url": host + name + ".git", "project": owner}})
	}
	repositories, err := credentials.NewStore(data)
	require.NoError(t, err)
	rules := oneProject{SourceNamespaces: []string{"tenant"}}
	p := &pass{
		Controller: &Controller{config: Config{Projects: rules, Repositories: repositories}},
		version:    &version{facts: generate.Facts{Project: "team"}},
		set:        &v1alpha1.ApplicationSet{ObjectMeta: metav1.ObjectMeta{Namespace: "tenant"}},
	}
	assert.NoError(t, p.permit(host+"own"))
	assert.ErrorIs(t, p.permit("http://git.example.com/own"), project.ErrUnlisted, "the set's apps could not read it either")
	assert.ErrorIs(t, p.permit(host+"foreign.git"), project.ErrUnlisted)
	assert.ErrorIs(t, p.permit(host+"shared.git"), project.ErrUnlisted)

	rules.SourceRepos = []string{"!" + host + "own.git"}
	p.config.Projects = rules
	assert.Error(t, p.permit(host+"own.git"), "a denial beats a Secret")
}

// newTenantHarness puts the harness's namespace outside the control namespace, with a project that lists it.
func newTenantHarness(t *testing.T, destinations ...v1alpha1.ApplicationDestination) *harness {
	h := newHarness(t)
	h.config.Names.ControlNamespace = "control"
	h.config.AllowsNamespace = func(string) bool { return true }
	h.config.Projects = oneProject{SourceNamespaces: []string{h.namespace}, Destinations: destinations}
	return h
}

func TestATenantsSetWaitsUntilAProjectListsItsNamespace(t *testing.T) {
	h := newTenantHarness(t)
	allowed := false
	h.config.AllowsNamespace = func(string) bool { return allowed }
	h.putSet(listed2)
	assert.Empty(t, h.passRequests())

	var woken []string
	allowed, h.config.Enqueue = true, func(job queue.Job) { woken = append(woken, job.App) }
	h.ProjectsChanged()
	assert.Equal(t, []string{"set:" + h.namespace + "_fleet"}, woken)
	assert.Equal(t, []string{create, create}, h.pass())
}

func TestATenantsSetSeesOnlyTheClustersOfItsProject(t *testing.T) {
	h := newTenantHarness(t, v1alpha1.ApplicationDestination{Name: "elsewhere", Namespace: "*"})
	h.putSet(`{spec: {generators: [{clusters: {}}], template: {metadata: {name: "{{name}}"}, spec: {` + place + `, source: {repoURL: r}}}}}`)
	assert.Empty(t, h.pass())
	assert.EqualValues(t, "False", h.condition(errored).Status)

	h.config.Projects = oneProject{SourceNamespaces: []string{h.namespace}, Destinations: []v1alpha1.ApplicationDestination{{Name: "in-cluster", Namespace: "shop"}}}
	h.ProjectsChanged()
	assert.Equal(t, []string{create}, h.pass())

	h.putSet(`{spec: {template: {spec: {project: "{{project}}"}}}}`)
	assert.Empty(t, h.pass())
	assert.Contains(t, h.condition(errored).Message, "not templated")
}

func TestATenantsGitGeneratorReadsOnlyWhatItsProjectLists(t *testing.T) {
	h := newTenantHarness(t)
	h.push(gitserver.Files{"apps/a/f": file})
	h.putSet(folders)
	assert.Empty(t, h.pass())
	assert.Contains(t, h.condition(errored).Message, "sourceRepos")
}

func TestATenantsSetSendsOnlySecretsThatAreLabelledForIt(t *testing.T) {
	h := newTenantHarness(t)
	h.putSet(listed2)
	hosts := h.stateOf(h.sets.Get(h.namespace, "fleet")).hosts
	for use, refusal := range map[string]string{"scm-creds": "", "repo-creds": "", "repository": "needs the label", "cluster": "may not use"} {
		secret := `{"apiVersion": "v1", "kind": "Secret", "stringData": {"token": "t"},
			"metadata": {"name": "` + use + `", "labels": {"argocd.argoproj.io/secret-type": "` + use + `"}}}`
		_, err := plane.RunKubectl(t.Context(), []byte(secret), "create", "--namespace", h.namespace, "-f", "-")
		require.NoError(t, err)

		login, err := hosts.login(t.Context(), generate.Host{Kind: forge.GitHub, Token: v1alpha1.SecretRef{SecretName: use, Key: "token"}})
		if refusal == "" {
			assert.Equal(t, "t", login.token, err)
		} else {
			assert.ErrorContains(t, err, refusal)
		}
	}
}
