package appset

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
)

// version is one generation of a set, parsed.
type version struct {
	generation int64
	// err says what is wrong with the spec. If there is one, the other fields are empty.
	err       error
	generator *generate.Generator
	facts     generate.Facts
	policy    policy
	// outcome is nil until this replica has run the generators.
	outcome atomic.Pointer[outcome]
}

// outcome is what a run of the generators gave.
type outcome struct {
	result generate.Result
	err    error
	// due is when to run them again though nothing has changed, or zero.
	due time.Time
	// failures counts the runs in a row that have failed.
	failures int
}

// state is what this replica remembers of one set. All of it can be lost.
type state struct {
	uid string

	// outdated is set when an input that the planner does not follow has changed.
	outdated atomic.Bool
	// catchingUp is set from before a run of the generators makes the planner's reads current until its outcome is stored.
	catchingUp atomic.Bool
	// troubled is set while the set waits for something that is not its own, such as a project or a name.
	troubled atomic.Bool

	mu      sync.Mutex
	version *version
	held    map[string]bool // the IDs of the apps that ForbidsAutoSync has stopped

	// The rest belongs to the running pass.
	failures int
	matched  map[string]match
	ledger   ledger
	hosts    *Hosts
	status   statusMemory
}

// match records that an app was found equal to what was generated for it.
type match struct {
	generated       *generate.App
	resourceVersion string
}

func (c *Controller) stateOf(set *v1alpha1.ApplicationSet) *state {
	id := c.id(set)
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.states[id]
	if s == nil || s.uid != string(set.UID) {
		s = &state{uid: string(set.UID), hosts: NewHosts(c.config.Client, set.Namespace, c.config.Repositories)}
		s.hosts.tenant = c.isTenant(set)
		c.states[id] = s
	}
	return s
}

// versionOf parses a set's spec, once for each generation.
func (s *state) versionOf(set *v1alpha1.ApplicationSet) *version {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.version != nil && s.version.generation == set.Generation {
		return s.version
	}
	v := parseVersion(set)
	if s.version == nil || s.version.generation < set.Generation {
		s.version = v
	}
	return v
}

func parseVersion(set *v1alpha1.ApplicationSet) *version {
	policy, err := parsePolicy(set)
	if err != nil {
		return &version{generation: set.Generation, err: err}
	}
	generator, err := generate.New(set)
	if err != nil {
		return &version{generation: set.Generation, err: err}
	}
	return &version{generation: set.Generation, generator: generator, facts: generator.Facts(), policy: policy}
}

// Forget drops what is known of a set, as when its jobs move to another replica.
func (c *Controller) Forget(id string) {
	c.release(id)
	c.mu.Lock()
	delete(c.states, id)
	c.mu.Unlock()
	c.config.Planner.Forget(id)
}
