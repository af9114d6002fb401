package apiclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/hookd/hookd/internal/outage"
)

const (
	podSelector = "app.kubernetes.io/name=hookd"
	portName    = "http"
)

// ErrNoPod means that a namespace has no hookd to forward a port to.
var ErrNoPod = errors.New("no Pod is labelled " + podSelector + " and has a port named " + portName)

// ErrNotRunning means that hookd has a Pod, but no running one.
var ErrNotRunning = errors.New("hookd is not running")

// Pod is one of hookd's.
type Pod struct {
	Name, ServiceAccount string
	Port                 int32
}

// FindPod returns one of a namespace's hookd Pods, and a ready one if it can.
// If none is running, it returns another along with ErrNotRunning.
func FindPod(ctx context.Context, client dynamic.Interface, namespace string) (Pod, error) {
	list, err := client.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: podSelector})
	if err != nil {
		return Pod{}, fmt.Errorf("looking for hookd's Pods: %w", err)
	}
	var pods []*corev1.Pod
	for _, item := range list.Items {
		pod := &corev1.Pod{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, pod); err != nil {
			return Pod{}, err
		}
		if portOf(pod) != 0 && pod.DeletionTimestamp == nil {
			pods = append(pods, pod)
		}
	}
	if len(pods) == 0 {
		return Pod{}, fmt.Errorf("namespace %s: %w", namespace, ErrNoPod)
	}
	pod := slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return fitness(a) - fitness(b) })
	if pod.Status.Phase != corev1.PodRunning {
		err = fmt.Errorf("%w: Pod %s is %s%s", ErrNotRunning, pod.Name, pod.Status.Phase, whyWaiting(pod))
	}
	return Pod{Name: pod.Name, ServiceAccount: pod.Spec.ServiceAccountName, Port: portOf(pod)}, err
}

func fitness(pod *corev1.Pod) int {
	switch {
	case pod.Status.Phase != corev1.PodRunning:
		return 0
	case !slices.ContainsFunc(pod.Status.Conditions, isReady):
		return 1
	}
	return 2
}

func whyWaiting(pod *corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "" {
			return " (" + waiting.Reason + ")"
		}
	}
	return ""
}

func isReady(c corev1.PodCondition) bool {
	return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
}

func portOf(pod *corev1.Pod) int32 {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.Name == portName {
				return port.ContainerPort
			}
		}
	}
	return 0
}

// tunnel is a port-forward that is opened when it is needed, and again if it breaks.
type tunnel struct {
	cluster   *rest.Config
	namespace string
	// worked means that it has been open, so that a failure now is likely to be a restart.
	worked bool

	local *url.URL
	stop  chan struct{} // nil while closed
	ended chan error
}

func (t *tunnel) open(ctx context.Context) (*url.URL, error) {
	select {
	case <-t.ended: // Its local port is free for anyone now, so no token may go there.
		t.close()
	default:
	}
	if t.stop != nil {
		return t.local, nil
	}
	err := t.forward(ctx)
	if err != nil && t.worked && !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) {
		err = outage.Mark(err)
	}
	t.worked = t.worked || err == nil
	return t.local, err
}

func (t *tunnel) forward(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client, err := dynamic.NewForConfig(t.cluster)
	if err != nil {
		return err
	}
	pod, err := FindPod(ctx, client, t.namespace)
	if err != nil {
		return err
	}
	dialer, err := t.dialer(pod.Name)
	if err != nil {
		return err
	}
	stop, ready, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreaming(dialer, []string{"127.0.0.1"}, []string{fmt.Sprintf("0:%d", pod.Port)}, stop, ready, io.Discard, io.Discard)
	if err != nil {
		return err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case <-ready:
		var ports []portforward.ForwardedPort
		if ports, err = forwarder.GetPorts(); err == nil {
			t.local, t.stop, t.ended = &url.URL{Scheme: "http", Host: fmt.Sprintf("127.0.0.1:%d", ports[0].Local)}, stop, ended
			return nil
		}
	case err = <-ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	close(stop)
	return fmt.Errorf("forwarding a port to Pod %s: %w", pod.Name, err)
}

// dialer tries WebSockets and then SPDY, as kubectl does.
func (t *tunnel) dialer(pod string) (httpstream.Dialer, error) {
	server, _, err := rest.DefaultServerUrlFor(t.cluster)
	if err != nil {
		return nil, err
	}
	address := server.JoinPath("/api/v1/namespaces", t.namespace, "pods", pod, "portforward")
	roundTripper, upgrader, err := spdy.RoundTripperFor(t.cluster)
	if err != nil {
		return nil, err
	}
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, t.cluster)
	if err != nil {
		return nil, err
	}
	older := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: roundTripper}, http.MethodPost, address)
	return portforward.NewFallbackDialerForStreaming(websocket, older, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

func (t *tunnel) close() {
	if t.stop != nil {
		close(t.stop)
		t.stop, t.ended = nil, nil
	}
}
