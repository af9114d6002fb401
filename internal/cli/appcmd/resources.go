package appcmd

import (
	"errors"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/kube"
)

// resourceFilter is the value of --resource: patterns such as apps:Deployment:shop/web, where * is any and ! excludes.
type resourceFilter []resourcePattern

type resourcePattern struct {
	kube.Key
	exclude bool
}

func (f *resourceFilter) Set(text string) error {
	rest, exclude := strings.CutPrefix(text, "!")
	parts := strings.SplitN(rest, ":", 3)
	if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
		return errors.New("write GROUP:KIND:NAME or GROUP:KIND:NAMESPACE/NAME, as in apps:Deployment:web or :Service:web")
	}
	pattern := resourcePattern{kube.Key{Group: parts[0], Kind: parts[1], Namespace: "*", Name: parts[2]}, exclude}
	if namespace, name, ok := strings.Cut(parts[2], "/"); ok {
		pattern.Namespace, pattern.Name = namespace, name
	}
	*f = append(*f, pattern)
	return nil
}

func (f *resourceFilter) String() string { return "" }
func (f *resourceFilter) Type() string   { return "GROUP:KIND:NAME" }

func (p resourcePattern) matches(key kube.Key) bool {
	fits := func(pattern, value string) bool { return pattern == "*" || pattern == value }
	return fits(p.Group, key.Group) && fits(p.Kind, key.Kind) && fits(p.Namespace, key.Namespace) && fits(p.Name, key.Name)
}

func (f resourceFilter) takes(key kube.Key) bool {
	taken := !slices.ContainsFunc(f, func(p resourcePattern) bool { return !p.exclude })
	for _, pattern := range f {
		if pattern.matches(key) && pattern.exclude {
			return false
		}
		taken = taken || pattern.matches(key)
	}
	return taken
}

// pick returns the app's resources that the filter takes.
func (f resourceFilter) pick(app *v1alpha1.Application) []v1alpha1.ResourceStatus {
	return slices.DeleteFunc(slices.Clone(app.Status.Resources), func(r v1alpha1.ResourceStatus) bool { return !f.takes(appspec.ResourceKey(r)) })
}

// forSync lists the objects of a selective sync. An exact name that the status lacks is passed on: it may be new in git.
func (f resourceFilter) forSync(app *v1alpha1.Application) (named []v1alpha1.SyncOperationResource, err error) {
	if len(f) == 0 {
		return nil, nil
	}
	for _, r := range f.pick(app) {
		named = append(named, v1alpha1.SyncOperationResource(appspec.ResourceKey(r)))
	}
	for _, p := range f {
		listed := slices.ContainsFunc(app.Status.Resources, func(r v1alpha1.ResourceStatus) bool { return p.matches(appspec.ResourceKey(r)) })
		if !listed && f.takes(p.Key) && !slices.Contains([]string{p.Group, p.Kind, p.Name}, "*") {
			p.Namespace = strings.TrimPrefix(p.Namespace, "*")
			named = append(named, v1alpha1.SyncOperationResource(p.Key))
		}
	}
	if len(named) == 0 {
		// An empty list would sync everything.
		return nil, exit.Failf("no object of %s matches --resource", app.Name)
	}
	return named, nil
}
