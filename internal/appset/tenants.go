package appset

import (
	"errors"
	"slices"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/project"
)

// isTenant reports whether a set is outside the control namespace, and so limited by its project.
func (c *Controller) isTenant(set *v1alpha1.ApplicationSet) bool {
	return set.Namespace != c.config.Names.ControlNamespace
}

// tenantClusters shows a set outside the control namespace only the clusters that its apps could deploy to.
type tenantClusters struct {
	all   generate.Clusters
	knows func(clusters.Info) bool
}

func (t tenantClusters) List() []clusters.Info {
	return slices.DeleteFunc(slices.Clone(t.all.List()), func(cluster clusters.Info) bool { return !t.knows(cluster) })
}

// visibleClusters fails rather than show too few, which would delete the apps of the others.
func (p *pass) visibleClusters() (generate.Clusters, error) {
	if !p.isTenant(p.set) || !p.facts.UsesClusters {
		return p.config.Clusters, nil
	}
	rules, err := p.tenantRules()
	if err != nil {
		return nil, err
	}
	return tenantClusters{p.config.Clusters, func(cluster clusters.Info) bool {
		return rules.NamesCluster(cluster.Server, cluster.Name, cluster.Project)
	}}, nil
}

// permit keeps a set outside the control namespace from reading, with hookd's credentials, what its apps could not.
func (p *pass) permit(repoURL string) error {
	if !p.isTenant(p.set) {
		return nil
	}
	rules, err := p.tenantRules()
	if err != nil {
		return err
	}
	return rules.PermitsSourceOr(repoURL, p.config.Repositories.ScopedTo(p.facts.Project))
}

func (p *pass) tenantRules() (*project.Rules, error) {
	if p.facts.Project == "" {
		return nil, errors.New("outside the control namespace, a git or clusters generator needs a spec.template.spec.project that is not templated")
	}
	rules, err := p.config.Projects.Get(p.facts.Project)
	if err != nil {
		return nil, err
	}
	return rules, rules.PermitsAppIn(p.set.Namespace)
}
