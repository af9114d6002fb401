package claims

// Await has waiter woken at the next news of another app. Call it before looking at that app.
func (r *Registry) Await(waiter, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.await(waiter, name)
}

func (r *Registry) await(waiter, name string) {
	if r.waiters[name] == nil {
		r.waiters[name] = map[string]struct{}{}
	}
	r.waiters[name][waiter] = struct{}{}
}

// Notify wakes whoever awaits an app.
func (r *Registry) Notify(name string) {
	r.update(func() []string { return r.takeWaiters(name) })
}

func (r *Registry) takeWaiters(name string) (waiters []string) {
	for waiter := range r.waiters[name] {
		waiters = append(waiters, waiter)
	}
	delete(r.waiters, name)
	return waiters
}
