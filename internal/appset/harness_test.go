package appset

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/gitserver"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/repourl"
	"github.com/hookd/hookd/internal/store"
)

var plane *controlplane.ControlPlane

func TestMain(m *testing.M) {
	if err := withControlPlane(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withControlPlane(m *testing.M) error {
	dir, err := os.MkdirTemp("", "appset")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if plane, err = controlplane.Start(context.Background(), controlplane.Config{Dir: dir}); err != nil {
		return err
	}
	defer plane.Stop()
	if err := plane.InstallCRDs(context.Background()); err != nil {
		return err
	}
	m.Run()
	return nil
}

// harness is a controller in a namespace of its own, with one set, "fleet". The test runs its passes.
type harness struct {
	*testing.T
	*Controller
	namespace string
	admin     dynamic.Interface
	planner   *planner.Planner
	repo      *gitserver.Repo
	unsettled string

	recording sync.Mutex
	requests  []string // the controller's, as "POST applications"
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func newHarness(t *testing.T) *harness {
	ctx := t.Context()
	h := &harness{T: t, namespace: fmt.Sprint("n", time.Now().UnixNano()), admin: dynamic.NewForConfigOrDie(plane.RESTConfig())}
	_, err := plane.RunKubectl(ctx, nil, "create", "namespace", h.namespace)
	require.NoError(t, err)
	server, err := gitserver.Start(gitserver.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	h.repo, err = server.Create("acme/fleet")
	require.NoError(t, err)

	mirrors := git.NewMirrors(git.Config{Dir: t.TempDir()})
	h.planner = planner.New(planner.Config{Mirrors: mirrors})
	t.Cleanup(h.planner.Start(ctx))

	apps, err := store.Open(ctx, store.Config[v1alpha1.Application]{Client: h.recordingClient(), Resource: v1alpha1.ApplicationResource, Namespace: h.namespace})
	require.NoError(t, err)
	projects, err := project.Open(ctx, project.Config{Client: h.admin, Namespace: h.namespace, ReadOnly: true})
	require.NoError(t, err)
	registry, err := clusters.Open(ctx, clusters.Config{Local: plane.RESTConfig(), Client: h.admin, Namespace: h.namespace})
	require.NoError(t, err)
	h.Controller, err = New(ctx, Config{
		Client: h.recordingClient(), Namespace: h.namespace, Names: appspec.Names{ControlNamespace: h.namespace},
		Apps: apps, Planner: h.planner, Clusters: registry, Projects: projects,
		InstanceLabel: func() string { return "example.com/deployed-by" },
		Enqueue:       func(queue.Job) {}, EnqueueAfter: func(queue.Job, time.Duration) {},
		Unsettled: func(id string) bool { return id == h.unsettled },
	})
	require.NoError(t, err)
	return h
}

func (h *harness) recordingClient() dynamic.Interface {
	config := plane.RESTConfig()
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if _, path, _ := strings.Cut(r.URL.Path, h.namespace+"/"); r.URL.Query().Get("watch") == "" {
				h.recording.Lock()
				h.requests = append(h.requests, r.Method+" "+path)
				h.recording.Unlock()
			}
			return next.RoundTrip(r)
		})
	})
	return dynamic.NewForConfigOrDie(config)
}

// pass runs one, and returns the requests that it made about Applications.
func (h *harness) pass() []string {
	return slices.DeleteFunc(h.passRequests(), func(r string) bool {
		return !strings.Contains(r, " applications") || strings.Contains(r, "applicationsets")
	})
}

func (h *harness) passRequests() []string {
	take := func() (taken []string) {
		h.recording.Lock()
		defer h.recording.Unlock()
		taken, h.requests = h.requests, nil
		return taken
	}
	take()
	h.Handle(h.Context(), queue.Job{App: ID(h.config.Names, h.namespace, "fleet")})
	return take()
}

// put creates an object or merges a patch onto it, and has the caches learn the result.
func (h *harness) put(resource schema.GroupVersionResource, kind, name, text string) {
	h.Helper()
	data, err := yaml.YAMLToJSON([]byte(strings.NewReplacer("REPO", h.repo.URL(), "NAMESPACE", h.namespace).Replace(text)))
	require.NoError(h, err)
	client := h.admin.Resource(resource).Namespace(h.namespace)
	object, err := client.Patch(h.Context(), name, types.MergePatchType, data, metav1.PatchOptions{})
	if err != nil {
		object = &unstructured.Unstructured{}
		require.NoError(h, yaml.Unmarshal(data, &object.Object))
		object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
		object.SetName(name)
		object, err = client.Create(h.Context(), object, metav1.CreateOptions{})
		require.NoError(h, err)
	}
	if kind == v1alpha1.ApplicationKind {
		_, err = h.config.Apps.Learn(object)
	} else {
		_, err = h.sets.Learn(object)
	}
	require.NoError(h, err)
}

func (h *harness) putSet(text string) {
	h.put(v1alpha1.ApplicationSetResource, v1alpha1.ApplicationSetKind, "fleet", text)
}

func (h *harness) putApp(name, text string) {
	h.put(v1alpha1.ApplicationResource, v1alpha1.ApplicationKind, name, text)
}

func (h *harness) app(name string) *v1alpha1.Application { return h.config.Apps.Get(h.namespace, name) }

func (h *harness) condition(kind v1alpha1.ApplicationSetConditionType) v1alpha1.ApplicationSetCondition {
	return condition(h.sets.Get(h.namespace, "fleet").Status, kind)
}

func (h *harness) push(files gitserver.Files) {
	push, err := h.repo.Commit("main", files)
	require.NoError(h, err)
	key, err := repourl.Key(h.repo.URL())
	require.NoError(h, err)
	h.planner.Pushed(h.Context(), key, []queue.Push{{Repo: key, Ref: push.Ref, Before: push.Before, After: push.After}})
}
