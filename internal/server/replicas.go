package server

import (
	"errors"
	"strconv"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/roster"
)

// Role is which stages a process runs.
type Role string

// The roles. Every process serves the page and the API.
const (
	RoleAll      Role = "all"
	RoleReceiver Role = "receiver"
	RoleWorker   Role = "worker"
)

func (p *pipeline) openRoster() (err error) {
	if p.client, err = dynamic.NewForConfig(kube.Tune(p.options.Cluster)); err != nil {
		return err
	}
	var release func()
	if p.name, release, err = roster.ClaimName(p.options.DataDir); err != nil {
		return err
	}
	p.closers = append(p.closers, release)
	p.roster = roster.New(roster.Config{
		Client: p.client, Namespace: p.options.Namespace, Name: p.name,
		Shared: p.options.NATSURL != "", Works: p.options.Role != RoleReceiver,
		Prepare: p.prepareShare, Begin: p.beginShare, Log: p.log,
	})
	return nil
}

// joinRoster comes last in start-up, because jobs follow from it.
func (p *pipeline) joinRoster() error {
	stop, err := p.peers.Listen()
	if err != nil {
		return err
	}
	p.closers = append(p.closers, stop)
	// Events count from before the lists are read, so that nothing falls between the two.
	p.opened.Store(true)
	if err := p.roster.Join(p.life); err != nil {
		return err
	}
	// A replica that has gained nothing must know the others' apps too.
	if p.roster.Owned() == 0 {
		p.prepareShare(0, 0)
	}
	return nil
}

// ready says why this process should be sent no pushes now.
func (p *pipeline) ready() error { return errors.Join(p.queue.Ready(), p.roster.Ready()) }

// watchedPartitions tells each new connection which objects are this replica's to watch.
func (p *pipeline) watchedPartitions() (partitions []string, all bool) {
	owned := p.roster.Owned()
	for _, partition := range owned.List() {
		partitions = append(partitions, strconv.Itoa(partition))
	}
	return partitions, owned == roster.All
}

func (p *pipeline) prepareShare(_, gained roster.Set) {
	p.sharing.Lock()
	defer p.sharing.Unlock()
	if gained != 0 {
		p.remoteApps.gainedAt.Store(new(time.Now()))
	}
	p.resolver.Clusters.Reconnect()
	p.worker.Adopt(gained.Has, p.roster.Joined())
	for _, id := range p.sets.IDs() {
		if gained.Has(id) {
			if p.roster.Joined() {
				p.sets.Forget(id) // what it generated when it was last here
			}
			p.triggers.Claims.Restart(id)
		} else if !p.roster.Owns(id) {
			p.queue.Enqueue(queue.Job{App: id, Bulk: true}) // which releases it
		}
	}
}

// beginShare looks at every app: those that were gained are new here, and the others have new watches.
func (p *pipeline) beginShare(_, lost roster.Set) {
	concerned := func(id string) bool { return p.roster.Owns(id) || lost.Has(id) }
	p.sets.EnqueueAll()
	p.worker.EnqueueAll(concerned)
}

func (p *pipeline) release(id string, isSet bool) {
	p.sharing.RLock()
	defer p.sharing.RUnlock()
	switch {
	case p.roster.Owns(id):
		// It has just been gained, and beginShare queues it again.
	case isSet:
		p.releaseSet(id)
	default:
		p.worker.Release(id)
	}
}

func (p *pipeline) applicationChanged(before, after *v1alpha1.Application) {
	if !p.opened.Load() || after != nil && !p.serves(after.Namespace) {
		return
	}
	p.sharing.RLock()
	if after == nil || p.roster.Owns(p.resolver.Names.ID(after)) {
		p.triggers.ApplicationChanged(before, after)
	} else {
		p.worker.Observe(after)
	}
	p.sharing.RUnlock()
	p.sets.AppChanged(before, after)
	p.reporting.applicationChanged(before, after)
	p.console.applicationChanged(before, after)
}
