package forge

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/hookd/hookd/internal/credentials"
)

// login returns the token for requests about a repository, or about none if repo is empty.
type login func(ctx context.Context, repo string) (token string, err error)

func newLogin(config Config, base *url.URL) (login, error) {
	token := strings.TrimSpace(config.Token)
	switch {
	case config.App != nil && config.Kind != GitHub:
		return nil, errors.New("only GitHub has Apps")
	case config.App != nil:
		return appLogin(config, base)
	case strings.ContainsFunc(token, unicode.IsControl):
		return nil, errors.New("the token must be a single line")
	}
	return func(context.Context, string) (string, error) { return token, nil }, nil
}

// appLogin gets installation tokens the way git fetches do: from a store with one Secret for the whole host.
func appLogin(config Config, base *url.URL) (login, error) {
	app, origin := *config.App, base.Scheme+"://"+base.Host+"/"
	if app.ID <= 0 || app.InstallationID < 0 || app.PrivateKey == "" {
		return nil, errors.New("a GitHub App needs its ID and private key")
	}
	store, err := credentials.NewStore(credentials.Data{
		CAs: map[string]string{base.Hostname(): config.Connection.CAData},
		Secrets: []credentials.Secret{{Name: "for " + base.Host, Template: true, Data: map[string]string{
			"url":                        origin,
			"insecure":                   strconv.FormatBool(config.Connection.Insecure),
			"githubAppID":                strconv.FormatInt(app.ID, 10),
			"githubAppInstallationID":    strconv.FormatInt(app.InstallationID, 10),
			"githubAppPrivateKey":        app.PrivateKey,
			"githubAppEnterpriseBaseUrl": base.String(),
		}}},
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, repo string) (string, error) {
		if repo == "" && app.InstallationID == 0 {
			return "", errors.New("listing repositories as a GitHub App needs githubAppInstallationID")
		}
		credential, err := store.For(ctx, origin+repo, "")
		return credential.Password, err
	}, nil
}
