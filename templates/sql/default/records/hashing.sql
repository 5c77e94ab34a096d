{{! Most engines join best without being told how. }}
