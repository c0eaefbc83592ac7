// The ACL runtime, as the virtual NPU provides it.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_binary.h"
#include "acl/acl_descriptions.h"
#include "acl/acl_rt.h"
