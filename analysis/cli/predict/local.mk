# `mpitally predict`.
mpitally_analysis_SOURCES += \
	analysis/cli/predict/changes.c analysis/cli/predict/changes.h \
	analysis/cli/predict/predict.c analysis/cli/predict/predict.h \
	analysis/cli/predict/prediction.c analysis/cli/predict/prediction.h \
	analysis/cli/predict/speeds.c analysis/cli/predict/speeds.h
