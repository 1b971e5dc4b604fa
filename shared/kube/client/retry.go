package client

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// WithRetries repeats a request for about three seconds while the server is in passing trouble.
// Every request of ours is safe to repeat.
func WithRetries(ctx context.Context, request func() error) error {
	backoff := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.1, Steps: 5}
	return repeat(backoff, func(err error) bool { return ctx.Err() == nil && Transient(err) }, request)
}

func repeat(backoff wait.Backoff, mayPass func(error) bool, request func() error) (err error) {
	// OnError can return nil for an error that wraps a timeout, so err is kept here.
	_ = retry.OnError(backoff, mayPass, func() error {
		err = request()
		return err
	})
	return err
}

// Retried is WithRetries for a request with a result.
func Retried[T any](ctx context.Context, request func() (T, error)) (result T, err error) {
	err = WithRetries(ctx, func() error {
		result, err = request()
		return err
	})
	return result, err
}

// RetryOnConflict reads and writes again when someone else has written in between.
func RetryOnConflict(update func() error) error {
	backoff := wait.Backoff{Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1, Steps: 10}
	overtaken := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return repeat(backoff, overtaken, update)
}

// Transient reports whether the same request may well succeed in a moment.
func Transient(err error) bool {
	status := StatusOf(err)
	if status.Code == http.StatusInternalServerError {
		// Server-side apply gives that code to an object that does not fit its schema.
		return !strings.Contains(status.Message, "failed to create typed patch object")
	}
	return status.Code == http.StatusTooManyRequests || status.Code > http.StatusNotImplemented
}

// StatusOf is the server's answer in an error. Its Code is 0 if there was none.
func StatusOf(err error) metav1.Status {
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return failure.Status()
	}
	return metav1.Status{}
}

// IgnoreNotFound is nil for the error of something that does not exist.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
