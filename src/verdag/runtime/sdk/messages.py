"""Every message that the SDK can send to its supervisor, and what becomes of it."""

# Served on this side of the boundary. The first six end an attempt and become its `Report`.
SERVED = frozenset({
    "SucceedTask", "TaskState", "RetryTask", "RescheduleTask", "DeferTask", "AwaitInputTask",
    "SkipDownstreamTasks", "SetExecutionTimeout", "MaskSecret", "ResendLoggingFD",
})  # fmt: skip

# Passed on to the control plane without waiting, because they are only for display.
TOLD = frozenset({"SetRenderedFields", "SetRenderedMapIndex"})

# Passed on to the control plane, which answers.
ASKED = frozenset({
    "GetXCom", "GetXComCount", "GetXComSequenceItem", "GetXComSequenceSlice", "SetXCom", "DeleteXCom",
    "GetVariable", "GetVariableKeys", "PutVariable", "DeleteVariable", "GetConnection",
    "GetTaskStateStore", "SetTaskStateStore", "DeleteTaskStateStore", "ClearTaskStateStore",
    "GetTaskRescheduleStartDate", "GetTaskBreadcrumbs", "GetTaskStates", "GetTICount", "GetPreviousTI",
    "GetDag", "GetDagRun", "GetDagRunState", "GetDRCount", "GetPreviousDagRun", "GetPrevSuccessfulDagRun",
    "TriggerDagRun", "UpdateDagRunNote",
    "GetAssetByName", "GetAssetByUri", "GetAssetsByAlias", "GetAssetEventByAsset", "GetAssetEventByAssetAlias",
    "ValidateInletsAndOutlets",
    "GetAssetStateStoreByName", "GetAssetStateStoreByUri", "SetAssetStateStoreByName", "SetAssetStateStoreByUri",
    "DeleteAssetStateStoreByName", "DeleteAssetStateStoreByUri",
    "ClearAssetStateStoreByName", "ClearAssetStateStoreByUri",
    "CreateHITLDetailPayload", "GetHITLDetailResponse", "UpdateHITLDetail",
})  # fmt: skip

# The field of each that holds text for people, and so is masked. The SDK has rendered fields masked as it makes them.
FOR_PEOPLE = {"SetRenderedMapIndex": "rendered_map_index", "UpdateDagRunNote": "note"}

SINCE_3_4 = frozenset({"SetExecutionTimeout", "UpdateDagRunNote"})


def refusal(kind: str) -> str:
    remedy = "Install the version of the Task SDK that this release of Verdag asks for."
    return f"The Task SDK's message {kind} is not supported. {remedy}"
