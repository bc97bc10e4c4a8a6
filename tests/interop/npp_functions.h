// The functions of NPP's that the tests call.
#pragma once

#include "npp_types.h"

NppStatus nppiLabelMarkersUF_16u32u_C1R_Ctx(void *, int, void *, int, NppiSize, NppiNorm, void *,
                                            NppStreamContext);
NppStatus nppiLabelMarkersUFBatch_16u32u_C1R_Ctx(void *, void *, int, NppiSize, NppiNorm,
                                                 NppStreamContext);
NppStatus nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(void *, int, NppiSize, int, int *, void *,
                                                  NppStreamContext);
NppStatus nppiCompressMarkerLabelsUFBatch_32u_C1IR_Ctx(void *, void *, void *, int, NppiSize, int,
                                                       NppStreamContext);

NppStatus nppiLabelMarkersUF_16u32u_C1R(void *, int, void *, int, NppiSize, NppiNorm, void *);
NppStatus nppiLabelMarkersUFBatch_16u32u_C1R_Advanced(void *, void *, int, NppiSize, NppiNorm);
NppStatus nppiCompressMarkerLabelsUF_32u_C1IR(void *, int, NppiSize, int, int *, void *);
NppStatus nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced(void *, void *, void *, int, NppiSize,
                                                            int);

NppStatus nppiLabelMarkersUFGetBufferSize_32u_C1R(NppiSize, int *);
NppStatus nppiCompressMarkerLabelsGetBufferSize_32u_C1R(int, int *);
