<View className="arguendo">
  <Style/>
  <Text name="path" value="$path"/>
  <Text name="ancestor" value="$ancestor"/>
  <Text name="between" value="$between"/>
  <Text name="claim" value="$claim"/>
  <Choices name="stance" toName="claim" choice="single-radio" showInline="true">
    <Choice value="Supports" hotkey="1"/>
    <Choice value="Opposes" hotkey="2"/>
    <Choice value="Neither" hotkey="3"/>
  </Choices>
  <Choices name="specificity" toName="claim" choice="single-radio" showInline="true">
    <Choice value="Claim" hotkey="4"/>
    <Choice value="Ancestor" hotkey="5"/>
    <Choice value="Equally specific" hotkey="6"/>
  </Choices>
</View>
