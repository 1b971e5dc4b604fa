package cluster

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

const ruleUnreachable = "unreachable"

// explain puts a failed request in words, with the fix. doing is like "read Deployment/shop".
func (c *Client) explain(err error, doing string) error {
	if err == nil {
		return nil
	}
	switch host := c.Config.Host; {
	case errors.Is(err, context.Canceled):
		return failure(ruleUnreachable, "interrupted")
	case timedOut(err):
		return failure(ruleUnreachable, "the cluster at %s did not answer in time", host).
			Fix("check the network and the cluster's health; --request-timeout gives a slow one longer")
	case unanswered(err):
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err
		}
		return failure(ruleUnreachable, "cannot reach the cluster at %s: %v", host, err).
			Fix("check the network, and the context that kubectl config current-context names")
	case apierrors.IsUnauthorized(err):
		return failure("cluster", "the cluster at %s does not accept your login", host).
			Fix("log in again, or choose another --context")
	case denied(err):
		return failure("forbidden", "cannot %s: %v", doing, err).
			Fix("ask for that permission; kubectl auth can-i --list shows yours")
	}
	return failure("cluster", "cannot %s: %v", doing, err).
		Fix("put right what the server names, and run the command again")
}

// whyNot is explain for a note in a report. doing is like "list jobs".
func whyNot(doing string, err error) string {
	switch {
	case denied(err):
		return "you may not " + doing
	case timedOut(err):
		return "cannot " + doing + ": the cluster did not answer in time"
	}
	return "cannot " + doing + ": " + err.Error()
}

// denied tells a missing permission from the refusals of admission, which have the same code.
func denied(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot ")
}

func timedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || utilnet.IsTimeout(err)
}

// unanswered reports whether the request got no verdict, so that a write may or may not have happened.
func unanswered(err error) bool {
	status := client.StatusOf(err)
	return status.Code == 0 || status.Code > 500
}

func causesOf(err error) []metav1.StatusCause {
	return cmp.Or(client.StatusOf(err).Details, &metav1.StatusDetails{}).Causes
}

var (
	managerInMessage = regexp.MustCompile(`^conflict with "([^"]*)"(?: with subresource "([^"]*)")?`)
	// The server repeats the value that it refuses, which can be a whole pod template.
	repeatedValue = regexp.MustCompile(`(?s)^Invalid value: (?:[\w.]*\{.*\}|\[.*\]|null): `)
)

// conflict is a field that another manager has set to another value.
type conflict struct{ manager, field string }

func conflictsIn(err error) []conflict {
	var conflicts []conflict
	for _, cause := range causesOf(err) {
		manager := managerInMessage.FindStringSubmatch(cause.Message)
		if cause.Type == metav1.CauseTypeFieldManagerConflict && manager != nil {
			// The subresource tells kubectl scale from kubectl apply --server-side, which share a name.
			conflicts = append(conflicts, conflict{
				strings.TrimSpace(manager[1] + " " + manager[2]), strings.TrimPrefix(cause.Field, "."),
			})
		}
	}
	return conflicts
}

func (p *Plan) conflictFinding(s *Step, c conflict) *diag.Finding {
	hint := "apply with --force-conflicts to take the field over, or give it the value that diff shows as live"
	if p.rollback != nil {
		hint = "rollback --force-conflicts takes the field over, and with --dry-run shows what that changes"
	}
	return diag.Errorf(p.cause(s.ID, locate(s.Desired, c.field)),
		"%s: %s is managed by %s, which set another value", s.ID, c.field, c.manager).
		Under("conflict", "").Fix("%s", hint)
}

// rejection explains why the server refused an object, at the lines behind the fields that it names.
func (p *Plan) rejection(s *Step, err error) error {
	var findings diag.List
	for _, c := range conflictsIn(err) {
		findings.Add(p.conflictFinding(s, c))
	}
	for _, cause := range causesOf(err) {
		if !apierrors.IsInvalid(err) {
			break
		}
		finding := diag.Errorf(p.cause(s.ID, locate(s.Desired, cause.Field)), "the cluster refuses %s: %s: %s",
			s.ID, cause.Field, repeatedValue.ReplaceAllString(cause.Message, "")).
			Under("rejected", "").Fix("correct that field")
		if otherManagers := s.otherManagers(); otherManagers != "" {
			finding.Fix("correct that field; if it clashes with one that another manager has set, add --take-over %s, "+
				"which removes all that only they have set", otherManagers)
		}
		// Only the words tell this cause from the others.
		if s.Live != nil && (strings.Contains(cause.Message, "immutable") ||
			strings.Contains(cause.Message, "may not change")) {
			finding.Under("immutable", "").Fix("%s", immutableHint(s.Live))
		}
		findings.Add(finding)
	}
	if findings == nil {
		findings.Add(p.client.explain(err, "apply "+s.ID.String()))
		if !unanswered(err) && !apierrors.IsUnauthorized(err) {
			findings[0].Origin = p.cause(s.ID, nil)
		}
	}
	return findings
}

var fieldStep = regexp.MustCompile(`\[(\d+)\]|\[\w+="([^"]*)"\]|\[([^\]]*)\]|([^.\[]+)`)

// locate reads a field as the server spells it: containers[0].image, or containers[name="web"].image.
func locate(object manifest.Object, path string) manifest.Field {
	field := manifest.Field{}
	for _, parts := range fieldStep.FindAllStringSubmatch(path, -1) {
		step := manifest.Step{Name: parts[3] + parts[4], Index: -1}
		if items, isList := field.In(object).([]any); isList {
			step.Index = slices.IndexFunc(items, func(item any) bool {
				return parts[2] != "" && manifest.ItemName(item) == parts[2]
			})
			if index, err := strconv.Atoi(parts[1]); err == nil && index < len(items) {
				step.Index = index
			}
			if step.Index < 0 {
				break
			}
			step.Name = manifest.ItemName(items[step.Index])
		}
		field = append(field, step)
	}
	return field
}

// failure is an error that no line of the app's files causes.
func failure(rule, format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.Origin{}, format, args...).Under(rule, "")
}

// warning is failure for what does not stop the command.
func warning(rule, format string, args ...any) *diag.Finding {
	return diag.Warnf(diag.Origin{}, format, args...).Under(rule, "")
}
