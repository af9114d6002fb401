package appset

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/digest"
	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/kube"
)

// Hosts is a generate.Forges that takes credentials from one namespace, and never from another.
// It is not safe for concurrent use.
type Hosts struct {
	client    dynamic.Interface
	namespace string
	// trust has the CAs of argocd-tls-certs-cm. It may be nil. Its logins are never used: a set chooses where they would go.
	trust *credentials.Store
	// tenant limits the Secrets to those that are labelled for this use, since a set chooses where they are sent.
	tenant bool
	// previous and current are the connections of the last run of the generators and of this one.
	previous, current map[generate.Host]connection
}

// connection is kept while its credentials stay the same, since a client remembers rate limits.
type connection struct {
	forge.Client
	login login
}

type login struct {
	token, ca string
	app       forge.GitHubApp
}

// NewHosts returns the git hosts as the sets of a namespace may use them.
func NewHosts(client dynamic.Interface, namespace string, trust *credentials.Store) *Hosts {
	return &Hosts{client: client, namespace: namespace, trust: trust, current: map[generate.Host]connection{}}
}

// Sweep ends a run of the generators. The next one reads the credentials again.
func (h *Hosts) Sweep() { h.previous, h.current = h.current, map[generate.Host]connection{} }

// Connect implements generate.Forges.
func (h *Hosts) Connect(ctx context.Context, host generate.Host) (forge.Client, error) {
	if known, ok := h.current[host]; ok {
		return known.Client, nil
	}
	login, err := h.login(ctx, host)
	if err != nil {
		return nil, err
	}
	known, ok := h.previous[host]
	if !ok || known.login != login {
		config := forge.Config{Kind: host.Kind, API: host.API, Token: login.token, Connection: credentials.Credential{Insecure: host.Insecure, CAData: login.ca}}
		if host.AppSecretName != "" {
			config.App = &login.app
		}
		if known.Client, err = forge.New(config); err != nil {
			return nil, err
		}
		known.login = login
	}
	h.current[host] = known
	return known.Client, nil
}

func (h *Hosts) login(ctx context.Context, host generate.Host) (l login, err error) {
	if l.ca, err = h.certificates(ctx, host); err != nil {
		return l, err
	}
	if host.AppSecretName != "" {
		if l.app, err = h.githubApp(ctx, host.AppSecretName); err != nil {
			return l, fmt.Errorf("appSecretName: %w", err)
		}
	} else if ref := host.Token; ref.SecretName != "" {
		if l.token, err = h.value(ctx, "Secret", ref.SecretName, ref.Key); err != nil {
			return l, fmt.Errorf("tokenRef: %w", err)
		}
	}
	return l, nil
}

// certificates returns the CAs that are trusted for the API's host, and those of the generator's caRef.
func (h *Hosts) certificates(ctx context.Context, host generate.Host) (string, error) {
	api, err := forge.APIURL(host.Kind, host.API)
	if err != nil {
		return "", err
	}
	shared, ref := h.trust.Anonymous(api.String()).CAData, host.CA
	if ref.ConfigMapName == "" {
		return shared, nil
	}
	own, err := h.value(ctx, "ConfigMap", ref.ConfigMapName, ref.Key)
	if err != nil {
		return "", fmt.Errorf("caRef: %w", err)
	}
	if !x509.NewCertPool().AppendCertsFromPEM([]byte(own)) {
		return "", fmt.Errorf("caRef: the ConfigMap %s has no PEM certificate under the key %q", ref.ConfigMapName, ref.Key)
	}
	return own + "\n" + shared, nil
}

func (h *Hosts) githubApp(ctx context.Context, name string) (app forge.GitHubApp, err error) {
	data, err := h.read(ctx, "Secret", name)
	if err != nil {
		return app, err
	}
	app.PrivateKey = data["githubAppPrivateKey"]
	if app.ID, err = strconv.ParseInt(data["githubAppID"], 10, 64); err == nil && data["githubAppInstallationID"] != "" {
		app.InstallationID, err = strconv.ParseInt(data["githubAppInstallationID"], 10, 64)
	}
	if err != nil || app.PrivateKey == "" {
		return app, fmt.Errorf("the Secret %s needs githubAppPrivateKey, and numbers in githubAppID and githubAppInstallationID", name)
	}
	return app, nil
}

// value refuses an empty one: without its token a host would list only what is public, and the rest would be deleted.
func (h *Hosts) value(ctx context.Context, kind, name, key string) (string, error) {
	data, err := h.read(ctx, kind, name)
	if err == nil && data[key] == "" {
		err = fmt.Errorf("the %s %s has nothing under the key %q", kind, name, key)
	}
	return data[key], err
}

// read returns the data of a Secret or ConfigMap, trimmed.
func (h *Hosts) read(ctx context.Context, kind, name string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resource := schema.GroupVersionResource{Version: "v1", Resource: strings.ToLower(kind) + "s"}
	object, err := h.client.Resource(resource).Namespace(h.namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, kube.Classify(err)
	}
	switch use := object.GetLabels()["argocd.argoproj.io/secret-type"]; {
	case kind != "Secret":
	case name == digest.SecretName || use == "cluster":
		return nil, fmt.Errorf("a generator may not use the Secret %s", name)
	case h.tenant && use != "scm-creds" && use != "repo-creds":
		return nil, fmt.Errorf("outside the control namespace, the Secret %s needs the label argocd.argoproj.io/secret-type: scm-creds", name)
	}
	data, _, _ := unstructured.NestedStringMap(object.Object, "data")
	for key, value := range data {
		if kind == "Secret" {
			decoded, _ := base64.StdEncoding.DecodeString(value) // the API server encoded it
			value = string(decoded)
		}
		data[key] = strings.TrimSpace(value)
	}
	return data, nil
}
