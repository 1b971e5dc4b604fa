package grammar

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

var (
	// Bounded, because the library takes minutes over 1e999999999.
	quantity  = regexp.MustCompile(`^(?:\d{1,19}(?:\.\d{0,9})?|\.\d{1,9})(?:[numkMGTPE]|[KMGTPE]i|[eE]\d{1,2})?$`)
	byteUnits = regexp.MustCompile(`^(?i)([\d.]+) ?([kmgt])i?b?$`)
)

// ParseQuantity reads an amount of a resource.
func ParseQuantity(text string) (*resource.Quantity, error) {
	if quantity.MatchString(text) {
		if amount, err := resource.ParseQuantity(text); err == nil {
			return &amount, nil
		}
	}
	finding := errorf("%q is not a quantity", text)
	if parts := byteUnits.FindStringSubmatch(text); parts != nil {
		return nil, finding.Fix("did you mean %s%si?", parts[1], strings.ToUpper(parts[2]))
	}
	return nil, finding.Fix("write 500m or 2 for CPU, and 512Mi or 1Gi for bytes")
}

// ParseAmounts reads REQUEST/LIMIT. One quantity is both, and a side that is empty is nil.
func ParseAmounts(text string) (request, limit *resource.Quantity, err error) {
	left, right, both := strings.Cut(text, "/")
	left = strings.TrimSpace(left)
	right = strings.TrimSpace(right)
	if !both {
		right = left
	}
	if left != "" || right == "" {
		request, err = ParseQuantity(left)
	}
	if right != "" && err == nil {
		limit, err = ParseQuantity(right)
	}
	if request != nil && limit != nil && request.Cmp(*limit) > 0 {
		err = errorf("the request %s is above the limit %s", left, right).
			Fix("the request comes first: %s/%s", right, left)
	}
	return request, limit, err
}

// ParseRange reads MIN/MAX replicas.
func ParseRange(text string) (least, most int32, err error) {
	left, right, _ := strings.Cut(text, "/")
	low, errLow := strconv.ParseInt(strings.TrimSpace(left), 10, 32)
	high, errHigh := strconv.ParseInt(strings.TrimSpace(right), 10, 32)
	if errLow != nil || errHigh != nil || low < 1 || low > high {
		return 0, 0, errorf("%q is not a range of replicas", text).Fix("write MIN/MAX with 1 or more first, as in 2/10")
	}
	return int32(low), int32(high), nil
}
