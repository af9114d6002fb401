package operations_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

const (
	modelObjects  = 7
	stepsPerRound = 10
	// tamperingsPerRound keeps self-heal's backoff within a test's patience.
	tamperingsPerRound = 2
)

var modelApps = []string{"red", "green", "blue"}

type declaration struct{ app, value, wave string }

// model is what git declares, beside a hookd that is being disturbed.
type model struct {
	*harness.Env
	random     *rand.Rand
	round      int
	tamperings int

	// mu guards what the API proxy reads.
	mu  sync.Mutex
	git map[string]declaration
	// dropped holds what has been absent from some commit of this round. It may be deleted even if it is back,
	// as hookd cannot know of a commit before it has fetched it.
	dropped map[string]bool
	faults  []harness.Interceptor
}

func TestTheClusterEndsEqualToGitWhateverHappensOnTheWay(t *testing.T) {
	t.Parallel()
	for seed := *modelSeed; seed < *modelSeed+*modelSeeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runModel(t, seed) })
	}
}

func runModel(t *testing.T, seed uint64) {
	m := &model{Env: harness.New(t, "--debounce", "50ms"), random: rand.New(rand.NewPCG(seed, 0)), git: map[string]declaration{}}
	m.Hookd.API.Intercept(m.intercept)
	for range modelObjects {
		m.change()
	}
	m.Commit(m.Repo, m.files())
	for _, app := range modelApps {
		m.CreateApp(app, harness.Pruning, harness.Healing, harness.NoRetry)
	}
	m.converge()

	steps := []func(){m.push, m.push, m.push, m.push, m.tamper, m.tamper, m.breakAPI, m.breakAPI, m.restart}
	for m.round = 1; m.round <= *modelRounds; m.round++ {
		for range stepsPerRound {
			steps[m.random.IntN(len(steps))]()
			time.Sleep(time.Duration(m.random.IntN(60)) * time.Millisecond)
		}
		m.push()
		m.converge()
	}
}

func (m *model) pickObject() string { return fmt.Sprint("object-", m.random.IntN(modelObjects)) }

// change adds, edits, moves or removes one object.
func (m *model) change() {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := m.pickObject()
	if _, declared := m.git[name]; declared && m.random.IntN(4) == 0 {
		delete(m.git, name)
		if m.dropped != nil {
			m.dropped[name] = true
		}
		return
	}
	m.git[name] = declaration{modelApps[m.random.IntN(len(modelApps))], fmt.Sprint(m.random.IntN(3)), fmt.Sprint(m.random.IntN(2))}
}

// files gives every app something new in each round, which ends its run of heals. One app has a hook.
func (m *model) files() harness.Files {
	files := harness.Files{"red/hook.yaml": config("hook", "", "hook", "PostSync")}
	for _, app := range modelApps {
		manifests := []string{config("round-"+app, fmt.Sprint(m.round))}
		for _, name := range slices.Sorted(maps.Keys(m.git)) {
			if d := m.git[name]; d.app == app {
				manifests = append(manifests, config(name, d.value, "sync-wave", d.wave))
			}
		}
		maps.Copy(files, only(app, manifests...))
	}
	return files
}

func (m *model) push() {
	for range 1 + m.random.IntN(3) {
		m.change()
	}
	m.T.Logf("push %v", m.git)
	m.Push(m.files())
}

// tamper edits or deletes an object by hand.
func (m *model) tamper() {
	if m.tamperings++; m.tamperings > tamperingsPerRound {
		return
	}
	var err error
	if name := m.pickObject(); m.random.IntN(2) == 0 {
		m.T.Log("delete", name)
		err = m.API(harness.ConfigMaps).Delete(m.T.Context(), name, metav1.DeleteOptions{})
	} else {
		m.T.Log("edit", name)
		_, err = m.API(harness.ConfigMaps).Patch(m.T.Context(), name, types.MergePatchType, []byte(`{"data":{"v":"by hand"}}`), metav1.PatchOptions{})
	}
	if !apierrors.IsNotFound(err) {
		require.NoError(m.T, err)
	}
}

var faults = []harness.Interceptor{
	func(w http.ResponseWriter, r *http.Request, pass http.Handler) { pass.ServeHTTP(w, r) },
	func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { refuse(w, http.StatusTooManyRequests) },
	func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		refuse(w, http.StatusInternalServerError)
	},
	func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		pass.ServeHTTP(httptest.NewRecorder(), r)
		refuse(w, http.StatusGatewayTimeout)
	},
}

// breakAPI spoils some of the next writes; one may take effect and still get an error.
func (m *model) breakAPI() {
	m.T.Log("break the API")
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = nil
	for range 5 {
		m.faults = append(m.faults, faults[m.random.IntN(len(faults))])
	}
}

func (m *model) restart() {
	m.T.Log("restart")
	m.Hookd.Restart()
}

func (m *model) intercept(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	handle := faults[0]
	m.mu.Lock()
	name := path.Base(r.URL.Path)
	if _, declared := m.git[name]; r.Method == http.MethodDelete && (declared && !m.dropped[name] || strings.HasPrefix(name, "round-")) {
		m.T.Errorf("hookd deleted %s, which git declares", name)
	}
	if harness.IsWrite(r) && len(m.faults) > 0 {
		handle, m.faults = m.faults[0], m.faults[1:]
	}
	m.mu.Unlock()
	handle(w, r, pass)
}

func (m *model) converge() {
	m.Eventually(m.difference)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dropped, m.tamperings = map[string]bool{}, 0
}

func (m *model) difference() error {
	want, got := maps.Clone(m.git), map[string]declaration{}
	for _, app := range modelApps {
		want["round-"+app] = declaration{app: app, value: fmt.Sprint(m.round)}
		if s := m.App(app).Status; s.Sync.Status != v1alpha1.SyncStatusSynced || s.OperationState == nil || s.OperationState.Phase != succeeded {
			return fmt.Errorf("application %s has not come to rest", app)
		}
	}
	for _, object := range m.List(harness.ConfigMaps, "") {
		if name, annotations := object.GetName(), object.GetAnnotations(); name != "hook" && name != "kube-root-ca.crt" {
			app, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
			value, _, _ := unstructured.NestedString(object.Object, "data", "v")
			if object.GetDeletionTimestamp() != nil {
				value = "terminating"
			}
			got[name] = declaration{app, value, annotations["argocd.argoproj.io/sync-wave"]}
		}
	}
	return harness.Expect(maps.Equal(want, got), "the cluster has %v, and git %v", got, want)
}
