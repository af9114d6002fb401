package pinned

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/render/manifest"
)

// A render is a head Secret, named after the app and inputs, and as many more as its size
// needs. Those are written first, under names of that write's own, so creating the head
// commits the whole: a crash or a rival leaves at most parts that nothing refers to.
const (
	secretType = "hookd.io/pinned-render"
	appLabel   = "hookd.io/render-of"

	writeAnnotation    = "hookd.io/write"     // on every part: the write that it belongs to
	lastUsedAnnotation = "hookd.io/last-used" // on the head only

	formatKey = "format"
	partsKey  = "parts"
	dataKey   = "data"

	// partSize leaves room in a Secret's 1 MiB for the other keys.
	partSize = 1<<20 - 1<<10
)

var (
	errAbsent   = outage.Mark(errors.New("it was removed while being read"))
	errLostRace = errors.New("another writer came first")
	errDamaged  = errors.New("it is damaged; delete it to render afresh, with new random values")
)

// appSecrets is one Application's pinned renders.
type appSecrets struct {
	client dynamic.ResourceInterface
	app    *v1alpha1.Application
}

func partName(head, write string, index int) string {
	return fmt.Sprintf("%s-%s-%d", head, write, index)
}

func (s appSecrets) read(ctx context.Context, name string) ([]manifest.Manifest, error) {
	head, err := s.get(ctx, name)
	if err != nil {
		return nil, err
	}
	if string(head.Data[formatKey]) != format {
		return nil, fmt.Errorf("its format is not version %s; if a newer hookd wrote it, upgrade", format)
	}
	parts, err := strconv.Atoi(string(head.Data[partsKey]))
	if err != nil {
		return nil, errDamaged
	}
	packed := head.Data[dataKey]
	for i := 1; i < parts; i++ {
		part, err := s.get(ctx, partName(name, head.Annotations[writeAnnotation], i))
		if errors.Is(err, errAbsent) {
			return nil, errDamaged
		}
		if err != nil {
			return nil, err
		}
		packed = append(packed, part.Data[dataKey]...)
	}
	return unpack(packed, maxUnpackedBytes)
}

func (s appSecrets) get(ctx context.Context, name string) (*corev1.Secret, error) {
	object, err := s.client.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, errAbsent
	}
	if err != nil {
		return nil, kube.Classify(err)
	}
	var secret corev1.Secret
	return &secret, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret)
}

func (s appSecrets) write(ctx context.Context, name string, manifests []manifest.Manifest) error {
	packed, err := pack(manifests, maxUnpackedBytes)
	if err != nil {
		return err
	}
	parts := slices.Collect(slices.Chunk(packed, partSize))
	write := strings.ToLower(rand.Text())
	for i := 1; i < len(parts); i++ {
		if err := s.create(ctx, s.secret(partName(name, write, i), write, parts[i])); err != nil {
			return err
		}
	}
	head := s.secret(name, write, parts[0])
	head.Annotations[lastUsedAnnotation] = time.Now().UTC().Format(time.RFC3339Nano)
	head.Data[formatKey] = []byte(format)
	head.Data[partsKey] = []byte(strconv.Itoa(len(parts)))
	if err = s.create(ctx, head); apierrors.IsAlreadyExists(err) {
		return errLostRace
	}
	return err
}

func (s appSecrets) secret(name, write string, data []byte) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Labels:      map[string]string{appLabel: string(s.app.UID)},
			Annotations: map[string]string{writeAnnotation: write},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.ApplicationKind, Name: s.app.Name, UID: s.app.UID,
			}},
		},
		Type:      secretType,
		Immutable: new(true),
		Data:      map[string][]byte{dataKey: data},
	}
}

func (s appSecrets) create(ctx context.Context, secret *corev1.Secret) error {
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(secret)
	if err != nil {
		return err
	}
	_, err = s.client.Create(ctx, &unstructured.Unstructured{Object: object}, metav1.CreateOptions{})
	return kube.Classify(err)
}
