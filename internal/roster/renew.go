package roster

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	renewInterval = 2 * time.Second
	// writeFor is how long after sending a renewal a replica may write, expireAfter when others may replace it.
	writeFor    = 6 * time.Second
	expireAfter = 7 * time.Second
	// longestRound is when a replica that is stuck lets its lease run out.
	longestRound = 2 * time.Minute
)

var errLapsed = errors.New("this replica's lease has not been renewed in time")

// checkLease says why the replica may not write. The caller holds r.mu.
func (r *Roster) checkLease() error {
	if time.Now().After(r.validUntil) {
		return errLapsed
	}
	return nil
}

func (r *Roster) renew(ctx context.Context) error {
	sent := time.Now()
	if r.untilRenewal() > busyInterval {
		return nil
	}
	err := r.leases.renew(ctx)
	if errors.Is(err, errLost) {
		r.config.Log.Warn("this replica was taken for dead, and starts afresh")
		r.abort(All)
		r.own(0)
	}
	if err == nil {
		r.renewed(sent)
	}
	return err
}

func (r *Roster) untilRenewal() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Until(r.validUntil.Add(renewInterval - writeFor))
}

func (r *Roster) renewed(sent time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.validUntil = sent.Add(writeFor)
}

// keepRenewing keeps a slow round, such as one that adopts many apps, from costing the lease.
// It leaves any failure to the next round.
func (r *Roster) keepRenewing() (stop func()) {
	stopped := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for began := time.Now(); time.Since(began) < longestRound; {
			select {
			case <-stopped:
				return
			case <-time.After(r.untilRenewal()):
			}
			sent := time.Now()
			ctx, cancel := context.WithTimeout(context.Background(), writeFor)
			err := r.leases.save(ctx, r.leases.own)
			cancel()
			if err != nil {
				return
			}
			r.renewed(sent)
		}
	})
	return func() { close(stopped); renewing.Wait() }
}
