// Package settings reads what a team has configured for Argo CD in argocd-cm and argocd-secret.
//
// A setting is honoured, or is listed as unhonoured. One that restricts what may be deployed,
// and that hookd cannot read or enforce, stops every app instead.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
)

// defaultInstanceLabel is the label by which Argo CD tracked objects before its annotation.
const defaultInstanceLabel = "app.kubernetes.io/instance"

// Settings is argocd-cm, understood. It is never modified.
type Settings struct {
	// InstanceLabel names the tracking label; TracksByLabel means that Argo CD would need it on every object.
	InstanceLabel  string
	TracksByLabel  bool
	InstallationID string

	// Ignore holds for every app, beside its own ignoreDifferences.
	Ignore []*diff.Ignore
	// KustomizeLoadsAnywhere lets a kustomization read files outside its folder, though never outside the repository.
	KustomizeLoadsAnywhere bool
	LocalClusterDisabled   bool

	Unhonoured []Finding
	// Err is why no app may be synced.
	Err error

	exclusions, inclusions []filter
	checks                 []healthCheck
}

// Finding is a setting that hookd does not honour.
type Finding struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Defaults returns the settings of a namespace that has no argocd-cm.
func Defaults() *Settings { return defaults }

var defaults = &Settings{InstanceLabel: defaultInstanceLabel, exclusions: []filter{
	{APIGroups: []string{"", "discovery.k8s.io"}, Kinds: []string{"Endpoints", "EndpointSlice"}},
	{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
}}

// Parse reads the data of argocd-cm.
func Parse(data map[string]string) *Settings {
	s := &Settings{InstanceLabel: defaultInstanceLabel}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if value := strings.TrimSpace(data[key]); value != "" {
			if err := s.read(key, value, data[key]); err != nil {
				s.Err = errors.Join(s.Err, fmt.Errorf("argocd-cm %s: %w", key, err))
			}
		}
	}
	return s
}

func (s *Settings) read(key, value, document string) (err error) {
	switch key {
	case "application.instanceLabelKey":
		s.InstanceLabel = value
	case "application.resourceTrackingMethod":
		if s.TracksByLabel = value == "label" || value == "annotation+label"; !s.TracksByLabel && value != "annotation" {
			return fmt.Errorf("%q is not annotation, label or annotation+label", value)
		}
	case "installationID":
		s.InstallationID = value
	case "resource.exclusions":
		s.exclusions, err = parseFilters(document)
	case "resource.inclusions":
		s.inclusions, err = parseFilters(document)
	case "kustomize.buildOptions":
		s.readBuildOptions(key, value)
	case "cluster.inClusterEnabled":
		s.LocalClusterDisabled = value == "false"
	case "globalProjects":
		return errors.New("hookd cannot enforce global projects; copy their rules into each project and remove this key")
	case "resource.customizations":
		return s.readCustomizations(key, document)
	default:
		if rest, ok := strings.CutPrefix(key, "resource.customizations."); ok {
			aspect, kind, _ := strings.Cut(rest, ".")
			return s.customize(key, aspect, strings.Replace(kind, "_", "/", 1), document)
		}
		s.noteUnread(key)
	}
	return err
}

func (s *Settings) readBuildOptions(key, value string) {
	options := strings.NewReplacer("load-restrictor ", "load-restrictor=", "load_restrictor ", "load-restrictor=", "load_restrictor", "load-restrictor")
	for option := range strings.FieldsSeq(options.Replace(strings.Join(strings.Fields(value), " "))) {
		switch option {
		case "--load-restrictor=LoadRestrictionsNone", "--load-restrictor=none":
			s.KustomizeLoadsAnywhere = true
		case "--load-restrictor=LoadRestrictionsRootOnly", "--enable-helm":
		default:
			s.unhonoured(key, option+" is not applied: hookd runs no plugins or commands, and a kustomization that needs one fails")
		}
	}
}

func (s *Settings) unhonoured(key, reason string) {
	s.Unhonoured = append(s.Unhonoured, Finding{key, reason})
}

// equivalents say, by the start of a key, what takes the place of a setting. An empty one needs no mention.
var equivalents = []struct{ prefix, instead string }{
	{"resource.ignoreResourceUpdatesEnabled", ""},
	{"application.sync.impersonation.", "hookd impersonates whenever a project has destinationServiceAccounts"},
	{"timeout.", "use --poll-interval and --audit-interval"},
	{"oidc.", "use hookd's --oidc flags"},
	{"dex.", "hookd has no Dex; use its --oidc flags"},
	{"accounts.", "hookd has no accounts; use Kubernetes users and tokens"},
	{"admin.", "hookd has no accounts; use Kubernetes users and tokens"},
	{"users.", "the page always needs a login"},
	{"repositor", "put repositories in Secrets"},
	{"kustomize.path.", "hookd has one Kustomize version, and blocks an app that names another"},
	{"kustomize.buildOptions.", "hookd has one Kustomize version, and blocks an app that names another"},
	{"resource.compareoptions", "hookd never compares status, nor the rules of aggregated roles"},
}

func (s *Settings) noteUnread(key string) {
	reason := "hookd does not read it"
	for _, equivalent := range equivalents {
		if strings.HasPrefix(key, equivalent.prefix) {
			reason = equivalent.instead
		}
	}
	if reason != "" {
		s.unhonoured(key, reason)
	}
}

// Marks returns the labels and annotations that Argo CD, with these settings, needs to know an app's objects for its own.
func (s *Settings) Marks(app string) (labels, annotations map[string]string) {
	if s.TracksByLabel {
		const maxLabelValue = 63
		labels = map[string]string{s.InstanceLabel: strings.TrimRight(app[:min(len(app), maxLabelValue)], "-_.")}
	}
	if s.InstallationID != "" {
		annotations = map[string]string{kube.InstallationIDAnnotation: s.InstallationID}
	}
	return labels, annotations
}
