package manifest

import (
	"slices"
	"strings"
)

// IsClusterWide reports whether a built-in kind has no namespace. Only a cluster knows that of any other.
func IsClusterWide(id ID) bool {
	const kinds = `APIService CertificateSigningRequest ClusterRole ClusterRoleBinding CSIDriver CSINode
		CustomResourceDefinition DeviceClass FlowSchema GatewayClass IngressClass MutatingAdmissionPolicy
		MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass
		PriorityLevelConfiguration RuntimeClass StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
		ValidatingWebhookConfiguration VolumeAttributesClass VolumeSnapshotClass`
	isBuiltIn := id.Group == "" || strings.HasSuffix(id.Group, ".k8s.io")
	return isBuiltIn && slices.Contains(strings.Fields(kinds), id.Kind)
}
