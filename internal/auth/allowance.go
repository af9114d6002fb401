package auth

import (
	"net/netip"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// The calls that strangers may cause. One address cannot use up what all of them have.
const (
	addressRate, addressBurst = 2, 20
	overallRate, overallBurst = 10, 60
	maxAddresses              = 1024
)

// allowance rations what callers who have not signed in make hookd ask of the API server or the OIDC provider.
type allowance struct {
	mu        sync.Mutex
	overall   *rate.Limiter
	byAddress *lru.Cache[netip.Addr, *rate.Limiter]
}

func newAllowance() *allowance {
	byAddress, _ := lru.New[netip.Addr, *rate.Limiter](maxAddresses) // fails only for a size below one
	return &allowance{overall: rate.NewLimiter(overallRate, overallBurst), byAddress: byAddress}
}

func (a *allowance) take(from string) bool {
	address, _ := netip.ParseAddrPort(from) // those that do not parse share the zero address
	a.mu.Lock()
	defer a.mu.Unlock()
	limiter, ok := a.byAddress.Get(address.Addr())
	if !ok {
		limiter = rate.NewLimiter(addressRate, addressBurst)
		a.byAddress.Add(address.Addr(), limiter)
	}
	return limiter.Allow() && a.overall.Allow()
}
