package project_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/project"
)

func TestTheStoreFollowsProjectsThroughTheirLives(t *testing.T) {
	plane, err := controlplane.Start(t.Context(), controlplane.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(plane.Stop)
	require.NoError(t, plane.InstallCRDs(t.Context()))
	kubectl := func(stdin string, args ...string) string {
		output, err := plane.RunKubectl(t.Context(), []byte(stdin), append(args, "-n", "default")...)
		require.NoError(t, err)
		return output
	}
	changes := make(chan string, 16)
	changed := func(want string) {
		select {
		case name := <-changes:
			require.Equal(t, want, name)
		case <-time.After(time.Minute):
			t.Fatal("no change was reported for", want)
		}
	}
	apply := func(name, spec string) {
		kubectl("apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: "+name+"}\nspec: "+spec, "apply", "-f", "-")
		changed(name)
	}
	open := func(config project.Config) *project.Store {
		config.Client, config.Namespace = dynamic.NewForConfigOrDie(plane.RESTConfig()), "default"
		store, err := project.Open(t.Context(), config)
		require.NoError(t, err)
		return store
	}

	_, err = open(project.Config{ReadOnly: true}).Get("")
	require.NoError(t, err)
	assert.Empty(t, kubectl("", "get", "appprojects", "-o", "name"), "a read-only store creates nothing")

	store := open(project.Config{OnChange: func(name string) { changes <- name }})
	changed("default")
	first, err := store.Get("default")
	require.NoError(t, err)
	assert.NoError(t, first.PermitsDestination(prod))
	assert.False(t, store.AllowsNamespace("team-a"))

	kubectl("", "label", "appproject", "default", "a=b")
	apply("signed", `{sourceNamespaces: ["team-*"], signatureKeys: [{keyID: ABC}]}`)
	same, err := store.Get("default")
	require.NoError(t, err)
	assert.Same(t, first, same, "a label is not a change of rules")
	_, err = store.Get("signed")
	assert.ErrorContains(t, err, "spec.signatureKeys")
	assert.True(t, store.AllowsNamespace("team-a"), "a broken project's apps are still told why")

	apply("default", `{destinations: []}`)
	for _, s := range []*project.Store{store, open(project.Config{})} {
		locked, err := s.Get("default")
		require.NoError(t, err)
		assert.Error(t, locked.PermitsDestination(prod), "a locked-down default stays so after a restart")
	}

	kubectl("", "delete", "appproject", "signed")
	changed("signed")
	_, err = store.Get("signed")
	assert.ErrorIs(t, err, project.ErrMissing)
	assert.False(t, store.AllowsNamespace("team-a"))
}
