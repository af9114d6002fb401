package auth

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	maxTokenSize = 12 << 10
	// familiarTTL is how long a token that was once good is reviewed without waiting behind strangers.
	familiarTTL = 12 * time.Hour
)

var tokenReviews = schema.GroupVersionResource{Group: "authentication.k8s.io", Version: "v1", Resource: "tokenreviews"}

type tokenSpec struct {
	Token string `json:"token"`
}

type tokenStatus struct {
	Authenticated bool `json:"authenticated"`
	User          User `json:"user"`
}

// authenticateFrom returns the owner of a token that came from a network address.
func (r *Reviews) authenticateFrom(ctx context.Context, token, from string) (User, error) {
	return r.authenticate(ctx, token, func() bool { return r.strangers.take(from) })
}

// authenticate asks admit before it spends a review on a token that it has never seen to be good.
func (r *Reviews) authenticate(ctx context.Context, token string, admit func() bool) (User, error) {
	if token == "" || len(token) > maxTokenSize {
		return User{}, ErrStranger
	}
	key := fingerprint([]byte(token))
	user, err := r.tokens.Get(ctx, key, func(ctx context.Context) (*User, error) {
		if _, familiar := r.familiar.Get(key); !familiar && !admit() {
			return nil, ErrThrottled
		}
		answer := review[tokenSpec, tokenStatus]{Spec: tokenSpec{token}}
		if err := r.create(ctx, tokenReviews, nil, &answer); err != nil {
			return nil, err
		}
		if !answer.Status.Authenticated || answer.Status.User.Name == "" {
			r.familiar.Remove(key)
			return nil, nil
		}
		r.familiar.Add(key, true, familiarTTL)
		return &answer.Status.User, nil
	})
	switch {
	case err != nil:
		return User{}, err
	case user == nil:
		return User{}, ErrStranger
	}
	return *user, nil
}
