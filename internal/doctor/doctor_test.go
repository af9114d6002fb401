package doctor

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/hookd/hookd/api/crds"
	"github.com/hookd/hookd/internal/timeline"
)

func TestCRDsWithoutSkipPruneAreArgos(t *testing.T) {
	applicationSets := func(text []byte) *unstructured.Unstructured {
		for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
			var crd unstructured.Unstructured
			require.NoError(t, decoder.Decode(&crd.Object))
			if crd.GetName() == "applicationsets.argoproj.io" {
				return &crd
			}
		}
	}
	assert.False(t, isArgos(applicationSets(crds.YAML())))
	assert.True(t, isArgos(applicationSets(bytes.ReplaceAll(crds.YAML(), []byte("skipPrune:"), []byte("other:")))))
}

func TestTheSecretIsBlamedOnlyForAWrongSignature(t *testing.T) {
	for status, blamed := range map[int]bool{400: false, 401: true, 408: false, 413: false, 503: false} {
		findings := judgeDeliveries([]timeline.Push{{Host: "github", Outcome: timeline.Refused, Status: status}})
		assert.Equal(t, blamed, strings.Contains(findings[0].Remedy, "secret"), status)
	}
}

func TestOnlyWebhookTroubleThatLastsIsReported(t *testing.T) {
	good := timeline.Push{Delivery: "1", Host: "github", Repository: "shop", Outcome: timeline.Done}
	refused := timeline.Push{Host: "github", Outcome: timeline.Refused}
	polled := timeline.Push{Repository: "shop", Outcome: timeline.Done}
	stranger := timeline.Push{Host: "unknown", Outcome: timeline.Refused}
	for want, newestFirst := range map[string][]timeline.Push{
		"no push has been delivered": nil,
		"were delivered":             {stranger, good, refused, polled},
		"was refused":                {refused, good},
		"came with no webhook":       {polled, polled, good},
	} {
		findings := judgeDeliveries(newestFirst)
		require.Len(t, findings, 1, want)
		assert.Contains(t, findings[0].Detail, want)
	}
}
