package appcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/store"
)

// awaitingHookd is what every wait begins with, and stays at while the server is down.
const awaitingHookd = "waiting for hookd to respond"

// goal is what one app is awaited for.
type goal struct {
	// app is the latest version seen. It starts as the one from which the wait counts; older ones are ignored.
	app *v1alpha1.Application
	// check says what is still awaited of a version, or "" once nothing is. An error ends the wait as a failure.
	check func(*v1alpha1.Application) (pending string, err error)
	// request is the operation that is awaited, if one is.
	request *v1alpha1.Operation
	// deletion makes the app's going a success.
	deletion bool
	// details are shown under the headline while the app is the only one awaited.
	details func(*v1alpha1.Application) []terminal.Row

	pending string
	err     error
}

func (g *goal) see(app *v1alpha1.Application) {
	switch {
	case app == nil || app.UID != g.app.UID:
		if g.pending = ""; !g.deletion {
			g.err = exit.Failf("application %s was deleted", g.app.Name)
		}
	case app.ResourceVersion == g.app.ResourceVersion || kube.Newer(app.ResourceVersion, g.app.ResourceVersion):
		g.app = app
		if g.pending, g.err = g.check(app); g.err != nil {
			g.pending = ""
		}
	}
}

// await follows a feed until every goal is reached or has failed. Its own error is for a wait that was cut short.
func (s session) await(ctx context.Context, f *feed, goals []*goal) error {
	open := map[types.NamespacedName]*goal{}
	for _, g := range goals {
		g.pending, open[store.NameOf(g.app)] = awaitingHookd, g
	}
	progress := s.Err.Progress()
	defer progress.Stop()
	for trouble := error(nil); len(open) > 0; {
		news, err := f.next(ctx)
		if err != nil {
			return s.cutShort(err, goals)
		}
		for _, seen := range news {
			switch g := open[seen.name]; {
			case apierrors.IsForbidden(seen.err), seen.err != nil && g != nil:
				return seen.err
			case seen.name.Name == "":
				trouble = seen.err
			case g != nil:
				if g.see(seen.app); g.pending == "" {
					delete(open, seen.name)
				}
			}
		}
		s.showProgress(progress, goals, trouble)
	}
	return nil
}

func unfinished(goals []*goal) []*goal {
	return slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return g.pending == "" })
}

func (s session) showProgress(progress *terminal.Progress, goals []*goal, trouble error) {
	var rows []terminal.Row
	switch left := unfinished(goals); {
	case len(left) == 0:
	case trouble != nil:
		progress.Update("reconnecting to the cluster: " + trouble.Error())
	case len(goals) == 1:
		if left[0].details != nil {
			rows = left[0].details(left[0].app)
		}
		progress.Update(s.Label(left[0].app)+": "+left[0].pending, rows...)
	default:
		for _, g := range left {
			rows = append(rows, terminal.Row{terminal.Plain.Of(s.Label(g.app)), terminal.Plain.Of(g.pending)})
		}
		progress.Update(fmt.Sprintf("%d of %d applications done", len(goals)-len(left), len(goals)), rows...)
	}
}

func (s session) cutShort(cause error, goals []*goal) error {
	var left []string
	for _, g := range unfinished(goals) {
		left = append(left, s.Label(g.app)+": "+g.pending)
	}
	err, first := fmt.Errorf("%w; %s", cause, status.List(left)), unfinished(goals)[0]
	if errors.Is(cause, connect.ErrTimeout) {
		err = exit.With(exit.Failed, err)
	}
	if first.pending == awaitingHookd {
		return exit.Hint(err, "What was asked for stays on record until hookd acts on it. Is it running? Check with: %s", s.Suggest("doctor"))
	}
	return exit.Hint(err, "Only the waiting has stopped. See where things stand with: %s", s.Suggest("app get "+s.Label(first.app)))
}

// failures joins the errors of the goals that failed. The first gives the exit code and the advice.
func failures(goals []*goal, earlier ...error) error {
	for _, g := range goals {
		earlier = append(earlier, g.err)
	}
	return errors.Join(earlier...)
}

// awaitOne makes a write and waits for what comes of it.
func (s session) awaitOne(ctx context.Context, name types.NamespacedName, write func() (*goal, error)) (*goal, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	app, err := s.App(ctx, name)
	if err != nil {
		return nil, err
	}
	f, err := s.watch(ctx, []*v1alpha1.Application{app})
	if err != nil {
		return nil, err
	}
	g, err := write()
	if err != nil {
		return nil, err
	}
	return g, s.await(ctx, f, []*goal{g})
}
