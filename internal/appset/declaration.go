package appset

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
)

// declaration is the part of an Application that a set rules.
type declaration struct {
	Metadata struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
		Finalizers  []string          `json:"finalizers,omitempty"`
	} `json:"metadata"`
	Spec v1alpha1.ApplicationSpec `json:"spec"`
}

var (
	// requestAnnotations are removed by whoever acts on them, so a set that wrote them again would never stop.
	requestAnnotations = []string{appspec.RefreshAnnotation, "argocd.argoproj.io/hydrate"}
	pauseAnnotations   = []string{appspec.PausedAnnotation, appspec.PausedUntilAnnotation}
	// keptAnnotations stay on an app unless the template sets them.
	keptAnnotations = []string{appspec.DeletionApprovedAnnotation, appspec.AdoptedAnnotation, actions.LastActionAnnotation, "notified.notifications.argoproj.io"}
)

// declarationOf returns a normalized copy, whose maps are not nil.
func declarationOf(app *v1alpha1.Application) *declaration {
	d := &declaration{Spec: generate.Normalized(app.Spec)}
	d.Metadata.Name, d.Metadata.Finalizers = app.Name, slices.Clone(app.Finalizers)
	d.Metadata.Labels, d.Metadata.Annotations = map[string]string{}, map[string]string{}
	maps.Copy(d.Metadata.Labels, app.Labels)
	maps.Copy(d.Metadata.Annotations, app.Annotations)
	return d
}

// initial returns what a new app is made from.
func (p policy) initial(generated *v1alpha1.Application) *declaration {
	d := declarationOf(generated)
	switch on := appspec.Automated(generated) != nil; {
	case on && len(p.steps) > 0:
		d.Spec.SyncPolicy.Automated.Enabled = new(false) // The rollout starts its syncs.
	case !on && len(p.steps) == 0:
		d.Metadata.Annotations[kube.DeclaredOffAnnotation] = "true"
	}
	if hasAny(generated.Annotations, pauseAnnotations) {
		d.Metadata.Annotations[pausedBySetAnnotation] = "true"
	}
	return d
}

func hasAny(annotations map[string]string, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := annotations[key]
		return ok
	})
}

// revised returns what a live app must become, or nil if it is as good as that already.
func (p policy) revised(generated, live *v1alpha1.Application) (*declaration, error) {
	wanted, current := p.initial(generated), declarationOf(live)
	p.preserve(wanted, live)
	wanted, err := p.keepIgnored(wanted, current)
	if err != nil {
		return nil, err
	}
	// The mark is not worth a write of its own, so taking over from Argo CD writes nothing.
	if mark, ok := wanted.Metadata.Annotations[kube.DeclaredOffAnnotation]; ok {
		current.Metadata.Annotations[kube.DeclaredOffAnnotation] = mark
	}
	if same, err := wanted.equal(current); same || err != nil {
		return nil, err
	}
	return wanted, nil
}

// preserve carries over what others may set on an app.
func (p policy) preserve(wanted *declaration, live *v1alpha1.Application) {
	annotations := wanted.Metadata.Annotations
	kept := slices.Clone(keptAnnotations)
	if _, ours := live.Annotations[pausedBySetAnnotation]; !ours {
		kept = slices.Concat(kept, pauseAnnotations, []string{actions.PausedByAnnotation})
	}
	if _, adopted := live.Annotations[appspec.AdoptedAnnotation]; adopted {
		kept = append(kept, appspec.SkipReconcileAnnotation)
	}
	kept = slices.DeleteFunc(kept, func(key string) bool { return hasAny(annotations, []string{key}) })
	for _, key := range requestAnnotations {
		delete(annotations, key)
	}
	copyKeys(annotations, live.Annotations, slices.Concat(kept, requestAnnotations, p.preserved.Annotations))
	copyKeys(wanted.Metadata.Labels, live.Labels, p.preserved.Labels)

	for _, finalizer := range live.Finalizers {
		isHook := strings.HasPrefix(finalizer, appspec.PreDeleteFinalizer) || strings.HasPrefix(finalizer, appspec.PostDeleteFinalizer)
		if isHook && !slices.Contains(wanted.Metadata.Finalizers, finalizer) {
			wanted.Metadata.Finalizers = append(wanted.Metadata.Finalizers, finalizer)
		}
	}
	// Older releases of Argo CD turn syncing off for a rollout by removing the block.
	if len(p.steps) > 0 && wanted.Spec.SyncPolicy != nil && (live.Spec.SyncPolicy == nil || live.Spec.SyncPolicy.Automated == nil) {
		wanted.Spec.SyncPolicy.Automated = nil
		wanted.Spec = generate.Normalized(wanted.Spec)
	}
}

func copyKeys(to, from map[string]string, keys []string) {
	for _, key := range keys {
		if value, ok := from[key]; ok {
			to[key] = value
		}
	}
}

func (p policy) keepIgnored(wanted, current *declaration) (*declaration, error) {
	if len(p.ignored) == 0 {
		return wanted, nil
	}
	tree, err := wanted.tree()
	if err != nil {
		return nil, err
	}
	for _, rule := range p.ignored {
		if !rule.concerns(wanted.Metadata.Name) {
			continue
		}
		live, err := current.tree() // afresh, as keep moves parts of it into tree
		if err == nil {
			err = rule.keep(tree, live)
		}
		if err != nil {
			return nil, err
		}
	}
	var app v1alpha1.Application
	if err := convert(tree, &app); err != nil {
		return nil, err
	}
	return declarationOf(&app), nil
}

// tree returns the declaration as JSON values, in which the order of keys in Helm values is gone.
func (d *declaration) tree() (tree map[string]any, err error) {
	err = convert(d, &tree)
	return tree, err
}

func (d *declaration) equal(other *declaration) (bool, error) {
	a, b := d.Metadata, other.Metadata
	if !maps.Equal(a.Labels, b.Labels) || !maps.Equal(a.Annotations, b.Annotations) ||
		!slices.Equal(slices.Sorted(slices.Values(a.Finalizers)), slices.Sorted(slices.Values(b.Finalizers))) {
		return false, nil
	}
	return sameJSON(d.Spec, other.Spec)
}

func sameJSON(a, b any) (bool, error) {
	var x, y any
	if err := convert(a, &x); err != nil {
		return false, err
	}
	err := convert(b, &y)
	return err == nil && reflect.DeepEqual(x, y), err
}

// convert goes through JSON, keeping numbers exact.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(to)
}
