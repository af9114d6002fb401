package target

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/render"
	"github.com/hookd/hookd/internal/render/manifest"
)

// capabilitiesMaxAge is how old a cluster's list of APIs may be for a render that was not asked to be fresh.
const capabilitiesMaxAge = time.Minute

// Pinned keeps the render of a chart with random or time functions the same for as long as its inputs are.
type Pinned interface {
	Keep(ctx context.Context, app *v1alpha1.Application, inputs string, fresh []manifest.Manifest) ([]manifest.Manifest, error)
}

// Target is an app rendered at one revision.
type Target struct {
	// Set is nil after an error.
	Set       *desired.Set
	Sources   []v1alpha1.ApplicationSource
	Revisions []string
	Types     []v1alpha1.ApplicationSourceType

	resources, hooks string
}

// Request says what to render, if not the app as it stands.
type Request struct {
	// Sources and Revisions take the place of the spec's. Manifests take the place of any render.
	Sources   []v1alpha1.ApplicationSource
	Revisions []string
	Manifests []string
	// Detached leaves the app's read set alone.
	Detached bool
	// NotBefore is the earliest fetch that will do.
	NotBefore time.Time
	// Previous spares parsing the manifests that have not changed.
	Previous *desired.Set
}

// Render renders an app. After an error the target still has the revisions that were resolved.
func (r *Resolver) Render(ctx context.Context, b *Binding, spec *appspec.Spec, request Request) (*Target, error) {
	t := &Target{Sources: request.Sources}
	if t.Sources == nil {
		t.Sources = appspec.Sources(b.App)
	}
	manifests, err := r.manifests(ctx, b, t, request)
	if err != nil {
		return t, err
	}
	began := time.Now()
	labels, annotations := b.settings.Marks(b.ID)
	set, err := desired.Build(manifests, desired.Config{
		Labels: labels, Annotations: annotations, Excludes: b.excludes,
		Key: r.Key, Namespace: b.Destination.Namespace, NamespaceMetadata: spec.NamespaceMetadata, Previous: request.Previous,
		Type: func(gvk schema.GroupVersionKind) (*kube.Type, error) { return b.Cluster.Type(ctx, gvk, began) },
	})
	if err != nil {
		return t, err
	}
	t.Set = set
	t.resources, t.hooks = set.Digests(r.Key)
	return t, nil
}

func (r *Resolver) manifests(ctx context.Context, b *Binding, t *Target, request Request) ([]manifest.Manifest, error) {
	if len(request.Manifests) > 0 {
		// They are parsed in this process, where YAML's aliases could multiply them without bound.
		if i := slices.IndexFunc(request.Manifests, func(text string) bool { return !json.Valid([]byte(text)) }); i >= 0 {
			return nil, fmt.Errorf("operation.sync.manifests[%d] is not JSON", i)
		}
		return manifest.Parse("operation.sync.manifests", []byte(strings.Join(request.Manifests, "\n---\n")))
	}
	inputs := r.Begin(b, request)
	defer inputs.Close()
	result, err := r.Renderer.Render(ctx, b.RenderRequest(t.Sources, request), inputs)
	t.Revisions, t.Types = result.Revisions, result.Types
	if err != nil || !result.Volatile {
		return result.Manifests, err
	}
	// The cluster's capabilities are left out on purpose: a new CRD there must not change every generated password.
	sources := slices.Clone(t.Sources)
	for i := range sources {
		sources[i].TargetRevision = ""
	}
	// So is the digest key, whose loss must not either.
	manifests, err := r.Pinned.Keep(ctx, b.App, fmt.Sprintf("%s %s %s", inputs.Digest(), encode(sources), b.Place()), result.Manifests)
	if err != nil {
		return nil, fmt.Errorf("keeping the output of random functions stable: %w", err)
	}
	return manifests, nil
}

// RenderRequest returns the renderer's request for sources, with the app's and the installation's settings.
func (b *Binding) RenderRequest(sources []v1alpha1.ApplicationSource, request Request) render.Request {
	return render.Request{
		App: b.ID, Project: ProjectOf(b.App), Namespace: b.Destination.Namespace, Sources: sources, Revisions: request.Revisions,
		KustomizeLoadsAnywhere: b.settings.KustomizeLoadsAnywhere,
		Capabilities: func(ctx context.Context) (render.Capabilities, error) {
			notBefore := time.Now().Add(-capabilitiesMaxAge)
			if request.NotBefore.After(notBefore) {
				notBefore = request.NotBefore
			}
			capabilities, err := b.Cluster.Capabilities(ctx, notBefore)
			return render.Capabilities(capabilities), err
		},
	}
}

// Attempt fingerprints a sync of the target under the app's present settings.
func (t *Target) Attempt(b *Binding, spec *appspec.Spec) dedupe.Attempt {
	return dedupe.Attempt{
		Resources: b.key.Sum([]byte(t.resources), []byte(b.Place())),
		Hooks:     t.hooks,
		Settings:  b.key.Sum(encode(appspec.Sources(b.App)), fmt.Append(nil, slices.Sorted(slices.Values(spec.SyncOptions))), strconv.AppendBool(nil, spec.PrunesItself())),
	}
}

// Result returns the part of an operation's result that says what it syncs.
func (t *Target) Result(app *v1alpha1.Application, spec *appspec.Spec) v1alpha1.SyncOperationResult {
	result := v1alpha1.SyncOperationResult{ManagedNamespaceMetadata: spec.NamespaceMetadata}
	if appspec.IsMultiSource(app) || len(t.Sources) > 1 {
		result.Sources, result.Revisions = t.Sources, t.Revisions
	} else {
		result.Source, result.Revision = t.Sources[0], strings.Join(t.Revisions, "")
	}
	return result
}

// RequestFor returns the request that renders what an earlier operation synced.
func RequestFor(result *v1alpha1.SyncOperationResult) Request {
	if len(result.Sources) > 0 {
		return Request{Sources: result.Sources, Revisions: result.Revisions, Detached: true}
	}
	return Request{Sources: []v1alpha1.ApplicationSource{result.Source}, Revisions: []string{result.Revision}, Detached: true}
}

func encode(sources []v1alpha1.ApplicationSource) []byte {
	text, _ := json.Marshal(sources) // they came from JSON
	return text
}
