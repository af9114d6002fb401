package auth

import (
	"net/http"
	"strings"
	"time"
)

const sessionCookie = "hookd-session"

// Config says how people log in.
type Config struct {
	Reviews *Reviews
	// Secret seals cookies. It must be the same on every replica.
	Secret []byte
	// TTL is how long a login lasts.
	TTL time.Duration
	// URL is the page's address as browsers see it. OIDC needs it.
	URL  string
	OIDC OIDCConfig
}

// Sessions logs people in and recognises them afterwards.
type Sessions struct {
	reviews *Reviews
	jar     jar
	ttl     time.Duration
	oidc    *provider // nil if OIDC is off
}

// session holds a token, which is reviewed again as it is used so that revoking it ends the session,
// or else the user for whom an OIDC provider vouched.
type session struct {
	Token string `json:"token,omitempty"`
	User  *User  `json:"user,omitempty"`
	// Terms are the OIDC settings under which the user was named.
	Terms string `json:"terms,omitempty"`
}

// NewSessions contacts nobody, so a provider that is down cannot keep hookd from starting.
func NewSessions(config Config) (*Sessions, error) {
	jar, err := newJar(config.Secret, strings.HasPrefix(config.URL, "https://"))
	if err != nil {
		return nil, err
	}
	s := &Sessions{reviews: config.Reviews, jar: jar, ttl: config.TTL}
	if config.OIDC.Issuer != "" {
		s.oidc, err = newProvider(config.OIDC, config.URL)
	}
	return s, err
}

// Identify returns the user behind a request's bearer token or, if it has no Authorization header, its session.
func (s *Sessions) Identify(r *http.Request) (User, error) {
	if header := r.Header.Get("Authorization"); header != "" {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return User{}, ErrStranger
		}
		return s.reviews.authenticateFrom(r.Context(), strings.TrimSpace(token), r.RemoteAddr)
	}
	held, ok := take[session](s.jar, r, sessionCookie)
	switch {
	case ok && held.Token != "":
		return s.reviews.authenticate(r.Context(), held.Token, func() bool { return true })
	case ok && held.User != nil && s.oidc != nil && held.Terms == s.oidc.terms:
		return *held.User, nil
	}
	return User{}, ErrStranger
}

// LogIn starts a session for the owner of a Kubernetes token.
func (s *Sessions) LogIn(w http.ResponseWriter, r *http.Request, token string) (User, error) {
	user, err := s.reviews.authenticateFrom(r.Context(), token, r.RemoteAddr)
	if err != nil {
		return User{}, err
	}
	return user, put(s.jar, w, r, sessionCookie, session{Token: token}, s.ttl)
}

// LogOut removes the session from the browser.
func (s *Sessions) LogOut(w http.ResponseWriter, r *http.Request) { s.jar.drop(w, r, sessionCookie, 0) }

// HasOIDC reports whether people can log in through a provider.
func (s *Sessions) HasOIDC() bool { return s.oidc != nil }
