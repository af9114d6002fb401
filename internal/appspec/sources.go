package appspec

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
)

// IsMultiSource reports whether the app uses spec.sources, which decides the shape of its status too.
func IsMultiSource(app *v1alpha1.Application) bool { return len(app.Spec.Sources) > 0 }

// Sources returns an app's sources, whichever way they are written.
func Sources(app *v1alpha1.Application) []v1alpha1.ApplicationSource {
	if IsMultiSource(app) || app.Spec.Source == nil {
		return app.Spec.Sources
	}
	return []v1alpha1.ApplicationSource{*app.Spec.Source}
}

func checkSources(app *v1alpha1.Application) error {
	if app.Spec.SourceHydrator != nil {
		return errors.New("spec.sourceHydrator is not supported by hookd")
	}
	sources := Sources(app)
	if len(sources) == 0 {
		return errors.New("spec.source or spec.sources is required")
	}
	for i, source := range sources {
		field := "spec.source"
		if IsMultiSource(app) {
			field = fmt.Sprintf("spec.sources[%d]", i)
		}
		if source.RepoURL == "" {
			return fmt.Errorf("%s.repoURL is required", field)
		}
	}
	return nil
}

// RepoURLs returns the repositories that some apps name, each once.
func RepoURLs(apps ...*v1alpha1.Application) (urls []string) {
	for _, app := range apps {
		for _, source := range Sources(app) {
			urls = append(urls, source.RepoURL)
		}
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}

// SeemsToRead reports whether an app's spec names one of some paths as a folder or value file.
// It is a guess, for an app that has no whole read set.
func SeemsToRead(app *v1alpha1.Application, paths map[string]bool) bool {
	return slices.ContainsFunc(Sources(app), func(source v1alpha1.ApplicationSource) bool {
		if source.Path != "" && paths[path.Clean(source.Path)] {
			return true
		}
		return source.Helm != nil && slices.ContainsFunc(source.Helm.ValueFiles, func(file string) bool {
			if ref, fromTop, _ := strings.Cut(file, "/"); ref == "" || strings.HasPrefix(ref, "$") {
				return paths[path.Clean(fromTop)]
			}
			return paths[path.Join(source.Path, file)]
		})
	})
}
