package reporting_test

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/hookd/hookd/test/harness"
)

// kubelet stands in for a Pod's portforward endpoint, and leads to one local port.
type kubelet struct {
	target     *url.URL
	websockets atomic.Bool
}

func (k *kubelet) intercept(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	var connection httpstream.Connection
	switch {
	case !strings.HasSuffix(r.URL.Path, "/pods/hookd-0/portforward"):
		pass.ServeHTTP(w, r)
	case websocket.IsWebSocketUpgrade(r) != k.websockets.Load():
		http.Error(w, "this protocol is not served", http.StatusBadRequest)
	case k.websockets.Load():
		if socket, err := (&websocket.Upgrader{Subprotocols: websocket.Subprotocols(r)}).Upgrade(w, r, nil); err == nil {
			connection, _ = spdy.NewServerConnection(portforward.NewTunnelingConnection("server", socket), k.accept)
		}
	default:
		if _, err := httpstream.Handshake(r, w, []string{portforward.PortForwardProtocolV1Name}); err == nil {
			connection = spdy.NewResponseUpgrader().UpgradeResponse(w, r, k.accept)
		}
	}
	if connection != nil {
		<-connection.CloseChan()
	}
}

func (k *kubelet) accept(stream httpstream.Stream, replied <-chan struct{}) error {
	go func() {
		<-replied
		defer func() { _ = stream.Close() }()
		if stream.Headers().Get(corev1.StreamType) != corev1.StreamTypeData || stream.Headers().Get(corev1.PortHeader) != k.target.Port() {
			return
		}
		if pod, err := net.Dial("tcp", k.target.Host); err == nil {
			go func() { _, _ = io.Copy(pod, stream); _ = pod.Close() }()
			_, _ = io.Copy(stream, pod)
		}
	}()
	return nil
}

func TestCommandsFindHookdAndLogInByThemselves(t *testing.T) {
	e := harness.New(t)
	u := newUser(e)
	commit := e.Deploy("web", settings("web", "1"))
	u.env = nil
	assert.Contains(t, u.run("pushes").stderr, "no Pod is labelled")

	target, err := url.Parse(e.Hookd.URL)
	require.NoError(t, err)
	control := e.In(e.Control)
	control.Create(harness.ServiceAccounts, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: powerless}}")
	control.Create(harness.Pods, `{apiVersion: v1, kind: Pod, metadata: {name: hookd-0, labels: {app.kubernetes.io/name: hookd}},
  spec: {serviceAccountName: powerless, containers: [{name: hookd, image: hookd, ports: [{name: http, containerPort: `+target.Port()+`}]}]}}`)
	assert.Regexp(t, `(?s)ServiceAccount powerless.*Pod hookd-0 is Pending`, u.run("doctor").stdout)
	control.ReadyPods("app.kubernetes.io/name=hookd")
	pod := &kubelet{target: target}
	u.api.Intercept(pod.intercept)
	for _, websockets := range []bool{true, false} {
		pod.websockets.Store(websockets)
		assert.Equal(t, []string{"web"}, u.live(commit))
	}
	assert.Regexp(t, `failed +permissions +ServiceAccount powerless may not list`, u.run("doctor").stdout)

	kubeconfig, err := clientcmd.LoadFromFile(u.api.Kubeconfig)
	require.NoError(t, err)
	login := kubeconfig.AuthInfos[kubeconfig.Contexts[kubeconfig.CurrentContext].AuthInfo]
	token := login.Token
	as := func(replacement api.AuthInfo, env ...string) outcome {
		*login = replacement
		path := filepath.Join(t.TempDir(), "kubeconfig")
		require.NoError(t, clientcmd.WriteToFile(*kubeconfig, path))
		u.env = append([]string{"KUBECONFIG=" + path, "HOOKD_SERVER=" + e.Hookd.URL}, env...)
		return u.run("explain", "web")
	}
	plugin := as(api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode, Command: "echo",
		Args: []string{`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token + `"}}`},
	}})
	assert.Zero(t, plugin.code, plugin.stderr)
	certificate := api.AuthInfo{ClientCertificateData: []byte("a certificate"), ClientKeyData: []byte("its key")}
	assert.Contains(t, as(certificate).stderr, "a client certificate")
	assert.Zero(t, as(certificate, "HOOKD_TOKEN="+token).code)
	assert.Zero(t, as(certificate, "HOOKD_TOKEN="+token, "KUBECONFIG="+os.DevNull).code)
	assert.Contains(t, as(certificate, "HOOKD_TOKEN=wrong").stderr, "Log in again")
}
