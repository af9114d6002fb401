package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/hookd/hookd/internal/auth/memo"
	"github.com/hookd/hookd/internal/credentials"
)

const (
	// CallbackPath is where the provider sends people back to.
	CallbackPath = "/auth/callback"

	attemptCookie   = "hookd-login"
	attemptTTL      = 10 * time.Minute
	providerTimeout = 15 * time.Second
)

// ErrNoAttempt means that there is no login to go on with.
var ErrNoAttempt = errors.New("the login was not started in this browser, or took too long")

// OIDCConfig describes an OpenID Connect provider. It is off while Issuer is empty.
type OIDCConfig struct {
	Issuer, ClientID, ClientSecret string
	// CAFile holds more certificates to trust for the provider.
	CAFile                    string
	Scopes                    []string
	UserClaim, UserPrefix     string
	GroupsClaim, GroupsPrefix string
}

// Validate names the first setting that cannot work, by its flag.
func (c OIDCConfig) Validate() error {
	switch {
	case c.Issuer == "" && c.ClientID == "" && c.ClientSecret == "":
		return nil
	case !isPrivateChannel(c.Issuer):
		return errors.New("--oidc-issuer must be an https URL")
	case c.ClientID == "":
		return errors.New("--oidc-client-id is required with --oidc-issuer")
	case c.UserClaim == "":
		return errors.New("--oidc-username-claim must not be empty")
	case strings.HasPrefix(c.UserPrefix, reserved) || strings.HasPrefix(c.GroupsPrefix, reserved):
		return fmt.Errorf("--oidc-username-prefix and --oidc-groups-prefix must not start with %q", reserved)
	}
	return nil
}

func isPrivateChannel(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

type provider struct {
	OIDCConfig
	callback, terms string
	client          *http.Client
	discovered      *memo.Memo[*oidc.Provider]
	// calls rations what people who have not logged in can make hookd ask of the provider.
	calls *allowance
}

// attempt is a login that has gone to the provider.
type attempt struct{ State, Nonce, Verifier, Next string }

func newProvider(config OIDCConfig, pageURL string) (*provider, error) {
	var trust credentials.Credential
	if config.CAFile != "" {
		certificates, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--oidc-ca-file: %w", err)
		}
		trust.CAData = string(certificates)
	}
	client, err := trust.HTTPClient()
	if err != nil { // It would blame the ConfigMap from which a repository's certificates come.
		return nil, fmt.Errorf("--oidc-ca-file: %s holds no PEM certificate", config.CAFile)
	}
	return &provider{
		OIDCConfig: config, callback: strings.TrimSuffix(pageURL, "/") + CallbackPath,
		terms:  strings.Join([]string{config.Issuer, config.ClientID, config.UserClaim, config.UserPrefix, config.GroupsClaim, config.GroupsPrefix}, " "),
		client: &http.Client{Transport: client.Transport, Timeout: providerTimeout}, discovered: memo.New[*oidc.Provider](1, time.Hour), calls: newAllowance(),
	}, nil
}

func (p *provider) discover(r *http.Request) (*oidc.Provider, *oauth2.Config, error) {
	if p == nil {
		return nil, nil, ErrNoAttempt
	}
	found, err := p.discovered.Get(r.Context(), "", func(ctx context.Context) (*oidc.Provider, error) {
		if !p.calls.take(r.RemoteAddr) {
			return nil, ErrThrottled
		}
		return oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	})
	if err != nil {
		return nil, nil, fmt.Errorf("reaching the provider: %w", err)
	}
	scopes := append([]string{oidc.ScopeOpenID}, slices.DeleteFunc(slices.Clone(p.Scopes), func(s string) bool { return s == oidc.ScopeOpenID })...)
	return found, &oauth2.Config{ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: found.Endpoint(), RedirectURL: p.callback, Scopes: scopes}, nil
}

// BeginOIDC returns the provider's address for a new login. FinishOIDC hands next back.
func (s *Sessions) BeginOIDC(w http.ResponseWriter, r *http.Request, next string) (string, error) {
	_, flow, err := s.oidc.discover(r)
	if err != nil {
		return "", err
	}
	a := attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: next}
	return flow.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), put(s.jar, w, r, attemptCookie, a, attemptTTL)
}

// FinishOIDC starts a session from the provider's answer, if this browser asked for it.
func (s *Sessions) FinishOIDC(w http.ResponseWriter, r *http.Request) (user User, next string, err error) {
	a, ok := take[attempt](s.jar, r, attemptCookie)
	if !ok || !same(a.State, r.URL.Query().Get("state")) {
		return User{}, "", ErrNoAttempt
	}
	s.jar.drop(w, r, attemptCookie, 0)
	if refusal := r.URL.Query().Get("error"); refusal != "" {
		return User{}, "", fmt.Errorf("the provider refused the login: %.64q", refusal)
	}
	if user, err = s.oidc.redeem(r, a); err != nil {
		return User{}, "", err
	}
	// The API server puts every user in this group, and roles are often bound to it.
	user.Groups = append(user.Groups, "system:authenticated")
	return user, a.Next, put(s.jar, w, r, sessionCookie, session{User: &user, Terms: s.oidc.terms}, s.ttl)
}

func (p *provider) redeem(r *http.Request, a attempt) (User, error) {
	found, flow, err := p.discover(r)
	if err != nil {
		return User{}, err
	}
	if !p.calls.take(r.RemoteAddr) {
		return User{}, ErrThrottled
	}
	ctx := oidc.ClientContext(r.Context(), p.client)
	tokens, err := flow.Exchange(ctx, r.URL.Query().Get("code"), oauth2.VerifierOption(a.Verifier))
	if refused := new(oauth2.RetrieveError); errors.As(err, &refused) {
		// The rest of the answer may quote the client secret.
		return User{}, fmt.Errorf("the provider refused the code: %s %s", refused.Response.Status, refused.ErrorCode)
	} else if err != nil {
		return User{}, fmt.Errorf("redeeming the code: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string) // an empty one fails to verify
	token, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return User{}, fmt.Errorf("verifying the ID token: %w", err)
	}
	if !same(token.Nonce, a.Nonce) {
		return User{}, errors.New("the ID token was made for another login")
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return User{}, fmt.Errorf("reading the ID token: %w", err)
	}
	return p.user(claims)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
