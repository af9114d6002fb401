package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/apiclient"
)

// need is what hookd must be allowed to do, whatever it deploys.
type need struct {
	group, resource, verbs string
	clusterWide            bool
}

var needs = []need{
	{group: v1alpha1.Group, resource: "applications", verbs: "list watch create patch delete"},
	{group: v1alpha1.Group, resource: "applicationsets", verbs: "list watch patch"},
	{group: v1alpha1.Group, resource: "appprojects", verbs: "list watch"},
	{resource: "secrets", verbs: "get list watch create"},
	{resource: "configmaps", verbs: "list watch"},
	// These show whether Argo CD is running.
	{resource: "pods", verbs: "list watch"},
	{group: "apps", resource: "deployments", verbs: "list watch"},
	{group: "apps", resource: "statefulsets", verbs: "list watch"},
	{resource: "events", verbs: "create"},
	{group: "coordination.k8s.io", resource: "leases", verbs: "get list create update delete"},
	{group: "authentication.k8s.io", resource: "tokenreviews", verbs: "create", clusterWide: true},
	{group: "authorization.k8s.io", resource: "subjectaccessreviews", verbs: "create", clusterWide: true},
}

// checkPermissions asks about the ServiceAccount of hookd's Pods or, if there are none, about the user, as whom hookd may be running.
func checkPermissions(ctx context.Context, client dynamic.Interface, namespace string) Finding {
	who, subject := "you (no hookd Pod was found)", authorizationv1.SubjectAccessReviewSpec{}
	if pod, _ := apiclient.FindPod(ctx, client, namespace); pod.Name != "" { // It need not be running.
		account := cmp.Or(pod.ServiceAccount, "default")
		who, subject.User = "ServiceAccount "+account, fmt.Sprintf("system:serviceaccount:%s:%s", namespace, account)
		subject.Groups = []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace, "system:authenticated"}
	}
	var lacking []string
	verdict := Warning // Without the cluster-wide ones, only logging in fails.
	for _, n := range needs {
		denied, err := deniedVerbs(ctx, client, subject, n, namespace)
		if err != nil {
			return Finding{"permissions", Warning, "not checked: " + err.Error(), "Run this again as someone who may create SubjectAccessReviews."}
		}
		if len(denied) > 0 {
			lacking = append(lacking, strings.Join(denied, ", ")+" "+n.resource)
			if !n.clusterWide {
				verdict = Failed
			}
		}
	}
	if len(lacking) > 0 {
		return Finding{"permissions", verdict, who + " may not " + strings.Join(lacking, "; "), "Grant these, or apply the roles in hookd's deploy folder again."}
	}
	return Finding{"permissions", OK, who + " may do what hookd needs in namespace " + namespace, ""}
}

func deniedVerbs(ctx context.Context, client dynamic.Interface, subject authorizationv1.SubjectAccessReviewSpec, n need, namespace string) (denied []string, err error) {
	kind := "SubjectAccessReview"
	if subject.User == "" {
		kind = "SelfSubjectAccessReview"
	}
	if n.clusterWide {
		namespace = ""
	}
	reviews := client.Resource(authorizationv1.SchemeGroupVersion.WithResource(strings.ToLower(kind) + "s"))
	for verb := range strings.FieldsSeq(n.verbs) {
		subject.ResourceAttributes = &authorizationv1.ResourceAttributes{Namespace: namespace, Group: n.group, Resource: n.resource, Verb: verb}
		spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&subject)
		if err != nil {
			return nil, err
		}
		review, err := reviews.Create(ctx, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": authorizationv1.SchemeGroupVersion.String(), "kind": kind, "spec": spec,
		}}, metav1.CreateOptions{})
		if err != nil {
			return nil, err
		}
		if allowed, _, _ := unstructured.NestedBool(review.Object, "status", "allowed"); !allowed {
			denied = append(denied, verb)
		}
	}
	return denied, nil
}
