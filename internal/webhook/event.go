package webhook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/repourl"
)

const (
	maxURLs      = 8
	maxRefLength = 1024
	maxIDLength  = 128
	// noObject is how git writes the missing side of a created or deleted ref.
	noObject = "0000000000000000000000000000000000000000"
)

// event is a push, whichever host sent it.
type event struct {
	id      string
	urls    []string // spellings of one repository; some may be empty
	changes []change
	repos   []string // the distinct keys of urls, set by checked
}

type change struct{ ref, before, after string }

// pullRequestsChanged is all that is kept of an event about a pull or merge request.
var pullRequestsChanged = change{ref: queue.PullRequests}

// checked returns the event with only what is safe to pass on, or nil if it moves no ref.
func (e *event) checked() (*event, error) {
	if err := e.findRepos(); err != nil {
		return nil, err
	}
	if len(e.changes) == 0 {
		return nil, nil
	}
	if len(e.changes) > queue.MaxRefs {
		e.changes = []change{{}}
	}
	for i, c := range e.changes {
		e.changes[i] = c.cleaned()
	}
	e.id = cleanID(e.id)
	return e, nil
}

func (e *event) findRepos() error {
	if len(e.urls) > maxURLs {
		return fmt.Errorf("it has more than %d repository URLs", maxURLs)
	}
	reason := errors.New("it has no repository URL")
	for _, url := range e.urls {
		if url == "" {
			continue
		}
		if key, err := repourl.Key(url); err != nil {
			reason = err
		} else if !slices.Contains(e.repos, key) {
			e.repos = append(e.repos, key)
		}
	}
	if len(e.repos) == 0 {
		return reason
	}
	return nil
}

// cleaned blanks what is not a full ref name or an object ID. They are only hints,
// and a push without them still has the repository resolved.
func (c change) cleaned() change {
	if c == pullRequestsChanged {
		return c
	}
	if !strings.HasPrefix(c.ref, "refs/") || len(c.ref) > maxRefLength || strings.ContainsFunc(c.ref, isSpaceOrControl) {
		return change{}
	}
	if !isObjectID(c.before) {
		c.before = ""
	}
	if !isObjectID(c.after) {
		c.after = ""
	}
	return c
}

func isObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

func cleanID(id string) string {
	if len(id) > maxIDLength || strings.ContainsFunc(id, isSpaceOrControl) {
		return ""
	}
	return id
}

func isSpaceOrControl(r rune) bool { return r <= ' ' || r == 0x7f }

// pushes returns a push for each change and each key that some app uses.
func (e *event) pushes(knows func(repoKey string) bool) []queue.Push {
	var pushes []queue.Push
	for _, repo := range e.repos {
		if !knows(repo) {
			continue
		}
		for _, c := range e.changes {
			pushes = append(pushes, queue.Push{Repo: repo, Ref: c.ref, Before: c.before, After: c.after, Delivery: e.id})
		}
	}
	return pushes
}

// fullRef expands the name of a branch or tag, as some events give it.
func fullRef(kind, name string) string {
	switch {
	case name == "" || strings.HasPrefix(name, "refs/"):
		return name
	case kind == "branch":
		return "refs/heads/" + name
	case kind == "tag" || kind == "annotated_tag":
		return "refs/tags/" + name
	}
	return ""
}
