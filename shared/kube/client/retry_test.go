package client

import (
	"context"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func refusal(code int32, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
}

func TestWithRetries(t *testing.T) {
	for _, test := range []struct {
		first   error
		repeats bool
	}{
		{refusal(429, "slow down"), true},
		{refusal(500, "etcdserver: leader changed"), true},
		{refusal(503, "restarting"), true},
		{refusal(500, "failed to create typed patch object: field not declared in schema"), false},
		{refusal(403, "forbidden"), false},
		{fmt.Errorf("stalled: %w", context.DeadlineExceeded), false},
	} {
		answers := []error{test.first, nil}
		err := WithRetries(t.Context(), func() error {
			answer := answers[0]
			answers = answers[1:]
			return answer
		})
		if test.repeats && err != nil || !test.repeats && !errors.Is(err, test.first) {
			t.Errorf("after %v: got %v", test.first, err)
		}
	}
}
